"""Ranks that cannot join each other are refused. The variables are those that each launcher sets."""

import os

import pytest

TRAIN = "train images.npy -o m --epochs 1"


def environment(variables):
    return os.environ | dict(variable.split("=") for variable in variables.split())


@pytest.mark.parametrize(
    "variables",
    [
        "SLURM_NTASKS=2 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0",
        "PMI_SIZE=2 PMI_RANK=0",
        "PMIX_RANK=1",
    ],
    ids=["srun", "MPICH", "PMIx"],
)
def test_several_tasks_are_refused_unless_each_is_meant_to_be_alone(cda, images, variables):
    cda.refuses(TRAIN, "train alone", "mpirun", env=environment(variables))
    cda(TRAIN, env=environment(f"{variables} CDA_ALONE=1"))


@pytest.mark.parametrize(
    "variables",
    [
        "SLURM_NTASKS=4 SLURM_PROCID=0",
        "SLURM_NTASKS=4 SLURM_STEP_ID=4294967290 SLURM_PROCID=0",
        "SLURM_NTASKS=4 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0",
        "SLURM_STEP_NUM_TASKS=2 OMPI_COMM_WORLD_SIZE=1",
    ],
    ids=["sbatch", "salloc", "srun -n 1", "mpirun -n 1"],
)
def test_one_task_trains(cda, images, variables):
    cda(TRAIN, env=environment(variables))
