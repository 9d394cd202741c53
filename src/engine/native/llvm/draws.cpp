#include "engine/native/llvm/draws.hpp"

#include <Random123/philox.h>

#include <bit>

#include "engine/world/draws.hpp"

namespace ensue::native {

// Each 32-bit word lies in the low half of 64 bits, where one instruction multiplies a vector of
// them. What gathers in the high halves is masked off where it would matter.
std::array<llvm::Value*, 2> emit_keys(llvm::IRBuilder<>& ir, llvm::Value* seed,
                                      llvm::Value* moment) {
  llvm::Type* const integer = seed->getType();
  const auto number = [&](std::uint64_t n) { return llvm::ConstantInt::get(integer, n); };
  const auto low = [&](llvm::Value* word) { return ir.CreateAnd(word, UINT32_MAX); };
  const auto high = [&](llvm::Value* word) { return ir.CreateLShr(word, 32); };
  std::array<llvm::Value*, 4> counter{moment, high(moment), number(0), number(0)};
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
  const auto joined = [&](llvm::Value* upper, llvm::Value* lower) {
    return ir.CreateOr(ir.CreateShl(upper, 32), low(lower));
  };
  return {joined(counter[0], counter[1]), joined(counter[2], counter[3])};
}

llvm::Value* emit_uniform(llvm::IRBuilder<>& ir, llvm::Value* key, llvm::Value* drawer) {
  llvm::Value* word = ir.CreateXor(key, drawer);
  for (const Stir stir : stirs) {
    word = ir.CreateMul(ir.CreateXor(word, ir.CreateLShr(word, stir.shift)),
                        llvm::ConstantInt::get(word->getType(), stir.factor));
  }
  // Bits written into the fraction of 1 become a real without a conversion.
  word = ir.CreateOr(ir.CreateLShr(word, bits_left_out), std::bit_cast<std::uint64_t>(1.0));
  llvm::Type* const real = word->getType()->getWithNewType(ir.getDoubleTy());
  return ir.CreateFSub(ir.CreateBitCast(word, real), llvm::ConstantFP::get(real, 1.0));
}

}  // namespace ensue::native
