// Trains on a file of rows, saves the model, and writes the rows' features.

#include <cda/data.h>
#include <cda/error.h>
#include <cda/features.h>
#include <cda/train.h>

#include <iostream>

int main(int count, char** words) {
  if (count != 4) {
    std::cerr << "usage: features DATA MODEL FEATURES.npy\n";
    return 2;
  }
  try {
    const cda::Dataset data = cda::read_dataset(words[1]);
    const cda::Model model = cda::train(data.rows, {.seed = 1}).model;
    cda::save(model, words[2]);
    cda::write_matrix(words[3], cda::encode(model, data.rows), {}, std::cout);
  } catch (const cda::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
