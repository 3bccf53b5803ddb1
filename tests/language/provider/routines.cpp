// The C functions that foreign.cpp calls.
#include <complex>
#include <cstdint>

extern "C" {

float scale_and_sum(std::int64_t count, float* x, float factor) {
  float total = 0;
  for (std::int64_t i = 0; i < count; ++i) total += x[i] *= factor;
  return total;
}

/// More integers than there are registers for, between floats of both sizes.
double weigh(std::int8_t a, float b, std::uint16_t c, double d, std::int32_t e, std::int64_t f,
             bool g, std::uint8_t h, std::int16_t i, std::uint32_t j, float k, std::int64_t l) {
  double total = 0;
  for (const double digit :
       {1.0 * a, 1.0 * b, 1.0 * c, d, 1.0 * e, static_cast<double>(f), g ? 1.0 : 0.0, 1.0 * h,
        1.0 * i, 1.0 * j, 1.0 * k, static_cast<double>(l)}) {
    total = 10 * total + digit;
  }
  return total;
}

std::int8_t negate_both(std::int8_t value, std::int32_t* other) {
  *other = -*other;
  return static_cast<std::int8_t>(-value);
}

void turn(std::int32_t count, const std::complex<float>* z, std::complex<float>* out) {
  for (std::int32_t i = 0; i < count; ++i) out[i] = z[i] * std::complex<float>(0, 1);
}

std::int32_t take_ticket(std::int32_t, std::int64_t* negated) {
  static std::int32_t tickets = 0;
  *negated = -++tickets;
  return tickets;
}

/// Gives the two strides, as the digits of a number.
std::int32_t add_block(std::int32_t rows, std::int32_t columns, const float* a,
                       std::int32_t a_stride, float* b, std::int32_t b_stride, float* last) {
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) *last = b[i * b_stride + j] += a[i * a_stride + j];
  }
  return 10 * a_stride + b_stride;
}

std::int32_t version() { return 2; }
}
