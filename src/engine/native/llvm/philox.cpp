#include "engine/native/llvm/philox.hpp"

#include <Random123/philox.h>

#include <bit>

namespace ensue::native {

// Each 32-bit word lies in the low half of 64 bits, where one instruction multiplies a vector of
// them. What gathers in the high halves is masked off where it would matter.
std::array<llvm::Value*, 2> emit_two_uniforms(llvm::IRBuilder<>& ir, llvm::Value* seed,
                                              llvm::Value* drawer, llvm::Value* moment) {
  llvm::Type* const integer = seed->getType();
  llvm::Type* const real = integer->getWithNewType(ir.getDoubleTy());
  const auto number = [&](std::uint64_t n) { return llvm::ConstantInt::get(integer, n); };
  const auto low = [&](llvm::Value* word) { return ir.CreateAnd(word, UINT32_MAX); };
  const auto high = [&](llvm::Value* word) { return ir.CreateLShr(word, 32); };
  std::array counter{moment, high(moment), drawer, high(drawer)};
  for (std::uint64_t round = 0; round < PHILOX4x32_DEFAULT_ROUNDS; ++round) {
    const auto mixed = [&](llvm::Value* product, llvm::Value* word, llvm::Value* key,
                           std::uint64_t stride) {
      return ir.CreateXor(high(product),
                          ir.CreateXor(word, ir.CreateAdd(key, number(round * stride))));
    };
    llvm::Value* const first = ir.CreateMul(low(counter[0]), number(PHILOX_M4x32_0));
    llvm::Value* const second = ir.CreateMul(low(counter[2]), number(PHILOX_M4x32_1));
    counter = {mixed(second, counter[1], seed, PHILOX_W32_0), second,
               mixed(first, counter[3], high(seed), PHILOX_W32_1), first};
  }
  // Bits written into the fraction of a power of two become a real without a conversion.
  const auto scaled = [&](llvm::Value* bits, double power) {
    llvm::Value* const sum = ir.CreateOr(bits, std::bit_cast<std::uint64_t>(power));
    return ir.CreateFSub(ir.CreateBitCast(sum, real), llvm::ConstantFP::get(real, power));
  };
  const auto unit = [&](llvm::Value* upper, llvm::Value* lower) {
    return ir.CreateFAdd(scaled(low(upper), 0x1p20), scaled(ir.CreateLShr(low(lower), 11), 0x1p-1));
  };
  return {unit(counter[0], counter[1]), unit(counter[2], counter[3])};
}

}  // namespace ensue::native
