#include "model/cells_file.h"

#include "model/transforms/gene_coding.h"

namespace cda {
namespace {

/// Calls visit(name, tensor, rows, columns) for each.
void for_each_tensor_of_correction(auto& part, std::size_t clusters, std::size_t features,
                                   const auto& visit) {
  visit("correction.mean", part.mean, 1, features);
  visit("correction.centres", part.centres, clusters, features);
  visit("correction.anchors", part.anchors, clusters, features);
  visit("correction.shares", part.shares, 1, clusters);
  visit("correction.shifts", part.shifts, part.batches.size() * clusters, features);
}

void for_each_tensor_of_smoother(auto& part, std::size_t axes, std::size_t clusters, const Autoencoder& layer,
                                 const auto& visit) {
  visit("smoother.mean", part.mean, 1, layer.network.units());
  visit("smoother.axes", part.axes, layer.network.units(), axes);
  visit("smoother.centres", part.centres, clusters, axes);
  visit("smoother.weights", part.weights, axes + clusters + 1, layer.width);
  visit("smoother.shapes", part.shapes, 1, layer.width);
}

}  // namespace

void put_cell_parts(TensorFile& file, const Model& model) {
  const auto put = [&](const char* name, const Matrix& tensor, std::size_t /*rows*/, std::size_t /*cols*/) {
    file.put(name, tensor);
  };
  if (const auto& part = model.correction) {
    file.description["correction"] = {{"batches", part->batches}, {"clusters", part->centres.rows()}};
    for_each_tensor_of_correction(*part, 0, 0, put);
  }
  if (const auto& part = model.smoother) {
    file.description["smoother"] = {{"axes", part->axes.cols()},
                                    {"clusters", part->centres.rows()},
                                    {"mean_total", part->mean_total},
                                    {"total_pull", part->total_pull},
                                    {"total_reach", part->total_reach}};
    for_each_tensor_of_smoother(*part, 0, 0, model.layers[0], put);
  }
}

void take_cell_parts(TensorFile& file, Model& model) {
  const auto take = [&](const char* name, Matrix& tensor, std::size_t rows, std::size_t cols) {
    tensor = file.take(name, rows, cols);
    if (tensor.empty()) throw Damage("a part for cells is empty");
  };
  if (const auto* coding = find_transform<GeneCoding>(model.layers[0].transforms))
    model.schema.gene_shares = coding->shares;
  if (const auto json = file.description.find("correction"); json != file.description.end()) {
    std::size_t features = 0;
    for (const Autoencoder& layer : model.layers) features += layer.network.units();
    BatchCorrection& part = model.correction.emplace(BatchCorrection{json->at("batches")});
    for_each_tensor_of_correction(part, json->at("clusters"), features, take);
  }
  if (const auto json = file.description.find("smoother"); json != file.description.end()) {
    Smoother& part = model.smoother.emplace(Smoother{.mean_total = json->at("mean_total"),
                                                     .total_pull = json->at("total_pull"),
                                                     .total_reach = json->at("total_reach")});
    for_each_tensor_of_smoother(part, json->at("axes"), json->at("clusters"), model.layers[0], take);
  }
}

}  // namespace cda
