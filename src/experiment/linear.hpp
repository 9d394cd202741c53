// The little linear algebra that experiments need. Eigen stays behind this header.
#pragma once

#include <complex>
#include <memory>
#include <vector>

namespace ensue::experiment {

using Vector = std::vector<double>;

/// Square.
class Matrix {
 public:
  explicit Matrix(std::size_t size = 0) : size_(size), cells_(size * size) {}

  std::size_t size() const { return size_; }
  double& operator()(std::size_t row, std::size_t column) { return cells_[(column * size_) + row]; }
  double operator()(std::size_t row, std::size_t column) const {
    return cells_[(column * size_) + row];
  }
  const double* data() const { return cells_.data(); }
  /// Only these rows, and the same columns.
  Matrix part(const std::vector<std::size_t>& kept) const;

 private:
  std::size_t size_;
  Vector cells_;
};

/// Solves linear systems, singular ones too.
class Solver {
 public:
  /// What is below `noise`, beside 1 or the matrix's own size, counts as 0.
  Solver(const Matrix& matrix, double noise);
  ~Solver();

  /// How many independent directions the matrix sends to 0.
  std::size_t nullity() const;
  /// The shortest vector that the matrix takes nearest to `target`.
  Vector solve(const Vector& target) const;
  /// A direction that the matrix sends to 0, which moves every coordinate that any such does. Its
  /// largest entry is 1 in size. Only if there is one.
  Vector null_direction() const;

 private:
  struct Factors;
  std::unique_ptr<Factors> factors_;
};

/// Empty if they cannot be found.
std::vector<std::complex<double>> eigenvalues(const Matrix& matrix);

/// The size of the largest entry.
double largest(const Vector& vector);

}  // namespace ensue::experiment
