#include "experiment/linear.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

namespace ensue::experiment {
namespace {

Eigen::MatrixXd dense(const Matrix& matrix) {
  const auto size = static_cast<Eigen::Index>(matrix.size());
  return Eigen::MatrixXd::Map(matrix.data(), size, size);
}

}  // namespace

Matrix Matrix::part(const std::vector<std::size_t>& kept) const {
  Matrix result(kept.size());
  for (std::size_t column = 0; column < kept.size(); ++column) {
    for (std::size_t row = 0; row < kept.size(); ++row) {
      result(row, column) = (*this)(kept[row], kept[column]);
    }
  }
  return result;
}

struct Solver::Factors {
  Eigen::MatrixXd matrix;
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> decomposition = {};
};

Solver::Solver(const Matrix& matrix, double noise) : factors_(new Factors{dense(matrix)}) {
  // Eigen's threshold is relative to the first pivot, which is the longest column.
  const double longest = factors_->matrix.colwise().norm().maxCoeff();
  factors_->decomposition.setThreshold(noise / std::clamp(longest, noise, 1.0));
  factors_->decomposition.compute(factors_->matrix);
}

Solver::~Solver() = default;

std::size_t Solver::nullity() const { return factors_->decomposition.dimensionOfKernel(); }

Vector Solver::solve(const Vector& target) const {
  const Eigen::VectorXd right = Eigen::VectorXd::Map(target.data(), std::ssize(target));
  const Eigen::VectorXd solution = factors_->decomposition.solve(right);
  return {solution.begin(), solution.end()};
}

Vector Solver::null_direction() const {
  // What is left of an irregular vector without the part that the matrix sees.
  Vector direction(factors_->matrix.cols());
  for (std::size_t i = 0; i < direction.size(); ++i) {
    direction[i] = 2 + std::sin(static_cast<double>(i + 1));
  }
  const Eigen::VectorXd image =
      factors_->matrix * Eigen::VectorXd::Map(direction.data(), std::ssize(direction));
  const Vector seen = solve({image.begin(), image.end()});
  std::ranges::transform(direction, seen, direction.begin(), std::minus());
  const double size = largest(direction);
  for (double& entry : direction) entry /= size;
  return direction;
}

std::vector<std::complex<double>> eigenvalues(const Matrix& matrix) {
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(dense(matrix), false);
  if (solver.info() != Eigen::Success) return {};
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

double largest(const Vector& vector) {
  double size = 0;
  for (const double entry : vector) size = std::max(size, std::abs(entry));
  return size;
}

}  // namespace ensue::experiment
