# Written by `make generate` from the C++ declarations. Do not edit.
from collections.abc import Mapping, Sequence

import numpy as np

from cda._estimator import Estimator


class AutoencoderParameters(Estimator):
    """The parameters of an estimator that trains a composite denoising autoencoder."""

    def __init__(
        self,
        *,
        preset: str = "auto",
        noise: float | Sequence[float] | None = None,
        units: int | Sequence[int] | None = None,
        epochs: int | Sequence[int] | None = None,
        schedule: str | None = None,
        corruption: str | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        precision: str | None = None,
        random_state: int | np.random.RandomState | None = None,
        activation: str | None = None,
        loss: str | None = None,
        tied: bool | None = None,
        biases: bool | None = None,
        optimizer: str | None = None,
        momentum: float | None = None,
        rate_schedule: str | None = None,
        init: str | None = None,
        init_scale: float | None = None,
        standardize: bool | None = None,
        components: int | None = None,
        even_contrast: bool | None = None,
        examples: int | None = None,
        switch_every: int | None = None,
        independent_noise: bool | None = None,
        validation: float | None = None,
        validate_every: int | None = None,
        early_stopping: bool | None = None,
        patience: int | None = None,
        retrain: bool | None = None,
        validate_by: str | None = None,
        bins: int | None = None,
        size_factors: bool | None = None,
        detector: bool | None = None,
        held_out: int | None = None,
        relay: float | None = None,
        depth: int | None = None,
        members: int | None = None,
        dropout: float | None = None,
        weight_decay: float | None = None,
        average: int | None = None,
        max_noise: float | None = None,
        cross_validate: bool | None = None,
        genes: int | None = None,
        layers: int | Sequence[Mapping[str, object]] | None = None,
        batch_key: str | None = None,
        counts_layer: str | None = None,
        device: str = "auto",
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        """
        Parameters
        ----------
        preset : {'auto', 'paper', 'fast', 'table', 'counts', 'best', 'cells'}, default="auto"
            The recipe that fills in every option left out. auto picks one from the data.
        noise : float or sequence of float, default=None
            The noise level of each block, never rising: the share of cells hit, or the standard deviation
            of Gaussian noise.
        units : int or sequence of int, default=None
            The hidden units of each block. Without noise levels, one figure is the total.
        epochs : int or sequence of int, default=None
            Passes over the rows: one figure for every stage, or one for each.
        schedule : {'cascade', 'joint', 'alternating', 'scheduled', 'independent'}, default=None
            Which blocks learn when, and at which noise level.
        corruption : {'mask', 'gaussian', 'salt-pepper', 'swap', 'thin'}, default=None
            The kind of noise.
        batch_size : int, default=None
            Rows in each step.
        learning_rate : float, default=None
            The step size, for a loss summed over inputs and averaged over rows.
        precision : {'auto', 'float32', 'bf16', 'tf32'}, default=None
            The number format of training's products; weights stay float32. auto takes bf16 for large
            networks where the device has it. tf32 needs a GPU.
        random_state : int or RandomState, default=None
            Seeds the initial weights, the shuffling and the noise. An int gives the same model as that
            `--seed`. None draws a seed from NumPy's global generator.
        activation : {'sigmoid', 'rectifier', 'thresholded', 'silu'}, default=None
            The hidden units' function. A thresholded unit passes its input only above 1 while training, and
            is a rectifier as a feature.
        loss : {'cross-entropy', 'squared', 'by-column', 'multinomial', 'conditional', 'negative-binomial'}, default=None
            cross-entropy has a sigmoid decoder and needs values in [0, 1]; squared has a linear one;
            multinomial is for counts, and negative-binomial for single cells. For tables, conditional
            predicts the distribution of each hidden cell, and by-column rebuilds every cell.
        tied : bool, default=None
            Decode with the transpose of the encoder's weights.
        biases : bool, default=None
            Learn hidden and visible biases.
        optimizer : {'sgd', 'momentum', 'adam'}, default=None
            How gradients become updates.
        momentum : float, default=None
            The decay of the gradient's running sum (momentum) or running mean (adam).
        rate_schedule : {'constant', 'ramp'}, default=None
            ramp warms the rate up over 50 steps and lowers it to 0 over a stage's last third.
        init : {'glorot', 'fan-in'}, default=None
            Uniform initial weights: glorot within sqrt(6 / (inputs + units)), fan-in with a standard
            deviation of 0.5 / sqrt(inputs).
        init_scale : float, default=None
            A factor on the initial weights.
        standardize : bool, default=None
            Give each column a mean of 0 and a standard deviation of 1.
        components : int, default=None
            Train on this many half-whitened principal components; 0 trains on the columns.
        even_contrast : bool, default=None
            Divide each row by its root mean square, softened.
        examples : int, default=None
            How many training rows the model file keeps for the report. By default, none.
        switch_every : int, default=None
            The epochs in a block's turn, under the alternating schedule. 0 switches at each step.
        independent_noise : bool, default=None
            Draw each block's noise separately, so that the levels don't nest.
        validation : float, default=None
            The share of rows to hold out, for the probe's error if they have labels, else the loss.
        validate_every : int, default=None
            The epochs between validations. A stage's last epoch always has one.
        early_stopping : bool, default=None
            With validation, start each stage from the best state so far, and end with the best.
        patience : int, default=None
            End a stage after this many validations without a new best. 0 runs it to its end.
        retrain : bool, default=None
            After early stopping, train again on training and validation rows for the epochs that were kept.
        validate_by : {'error', 'loss'}, default=None
            What early stopping goes by: the probe's error if the rows have labels, or always the loss.
        bins : int, default=None
            Under the losses for tables, cut each number into at most this many bins.
        size_factors : bool, default=None
            Under the multinomial loss, scale each row to the median total before taking logs.
        detector : bool, default=None
            Also train a small network for anomaly scores, holding rows out of it for their p-values.
        held_out : int, default=None
            Rows to keep out of training, for the p-values of anomaly scores where there is no detector.
        relay : float, default=None
            Also hand this layer's prepared inputs, times this factor, to the layer above.
        depth : int, default=None
            The network's hidden layers. Those after the first are residual, with layer norm.
        members : int, default=None
            How many networks to train side by side. Their predictions are averaged.
        dropout : float, default=None
            The share of the hidden values that a step sets to 0.
        weight_decay : float, default=None
            A step shrinks the weights by this times its rate, as in AdamW.
        average : int, default=None
            Keep a running mean of the weights over about this many steps, and use that. 0 keeps the last.
        max_noise : float, default=None
            Give each row a noise level of its own, from its block's up to this, low ones more often. 0 is
            off.
        cross_validate : bool, default=None
            Keep one fold of the rows from each member, for early stopping, quality figures and anomaly
            scores.
        genes : int, default=None
            Under the negative-binomial loss, how many of the most variable genes to learn from. 0 takes
            all.
        layers : int or sequence of dict, default=None
            How many layers to stack, or each layer's own options, which override the parameters above.
        batch_key : str, default=None
            The column of an AnnData's obs whose batches the features lose.
        counts_layer : str, default=None
            Where an AnnData has its raw counts: 'X', a layer's name or 'raw'. By default they are looked
            for.
        device : {'auto', 'cpu', 'cuda', 'reference'}, default="auto"
            Where the arithmetic runs. 'reference' is the slow float64 engine.
        n_jobs : int, default=None
            The number of threads. None takes every core, or OMP_NUM_THREADS where it is set. -1 takes every
            core, -2 all but one.
        verbose : bool, default=False
            Print progress to standard error.
        """
        self.preset = preset
        self.noise = noise
        self.units = units
        self.epochs = epochs
        self.schedule = schedule
        self.corruption = corruption
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.precision = precision
        self.random_state = random_state
        self.activation = activation
        self.loss = loss
        self.tied = tied
        self.biases = biases
        self.optimizer = optimizer
        self.momentum = momentum
        self.rate_schedule = rate_schedule
        self.init = init
        self.init_scale = init_scale
        self.standardize = standardize
        self.components = components
        self.even_contrast = even_contrast
        self.examples = examples
        self.switch_every = switch_every
        self.independent_noise = independent_noise
        self.validation = validation
        self.validate_every = validate_every
        self.early_stopping = early_stopping
        self.patience = patience
        self.retrain = retrain
        self.validate_by = validate_by
        self.bins = bins
        self.size_factors = size_factors
        self.detector = detector
        self.held_out = held_out
        self.relay = relay
        self.depth = depth
        self.members = members
        self.dropout = dropout
        self.weight_decay = weight_decay
        self.average = average
        self.max_noise = max_noise
        self.cross_validate = cross_validate
        self.genes = genes
        self.layers = layers
        self.batch_key = batch_key
        self.counts_layer = counts_layer
        self.device = device
        self.n_jobs = n_jobs
        self.verbose = verbose
