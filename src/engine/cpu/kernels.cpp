#include "engine/cpu/kernels.h"

#include <numbers>

#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
// Highway compiles the rest of this file once for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cda::cpu::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;

/// Calls body(tag, i) for whole vectors, then for single lanes, to cover `n` values.
template <class Body>
HWY_INLINE void each(std::size_t n, const Body& body) {
  const ScalableTag<float> whole;
  std::size_t i = 0;
  for (; i + Lanes(whole) <= n; i += Lanes(whole)) body(whole, i);
  for (; i < n; ++i) body(CappedTag<float, 1>(), i);
}

template <class U>
HWY_INLINE Vec<U> mixed(U u, Vec<U> x) {
  x = Mul(Xor(x, ShiftRight<16>(x)), Set(u, mix32_first_factor));
  x = Mul(Xor(x, ShiftRight<13>(x)), Set(u, mix32_second_factor));
  return Xor(x, ShiftRight<16>(x));
}

/// Key::bits from column `i` on.
template <class D>
HWY_INLINE auto random_bits(D /*tag*/, Key key, std::size_t i) {
  const RebindToUnsigned<D> u;
  const auto counter = Add(Iota(u, 0), Set(u, key.low() + static_cast<std::uint32_t>(i)));
  return mixed(u, Xor(mixed(u, counter), Set(u, key.high())));
}

template <class D, class Bits>
HWY_INLINE Vec<D> uniform(D d, Bits bits) {
  return Mul(ConvertTo(d, BitCast(RebindToSigned<D>(), ShiftRight<8>(bits))), Set(d, 0x1p-24F));
}

/// e^−|a|. The floor keeps subnormal numbers, which are slow, out of all that follows.
template <class D>
HWY_INLINE Vec<D> decay(D d, Vec<D> a) {
  return Exp(d, Max(Neg(Abs(a)), Set(d, -40.0F)));
}

/// σ(a) = 1 / (1 + e) for a ≥ 0, else e / (1 + e), where e = e^−|a|.
template <class D>
HWY_INLINE Vec<D> sigmoid(D d, Vec<D> a, Vec<D> e) {
  const auto one = Set(d, 1.0F);
  return Div(IfThenElse(Lt(a, Zero(d)), e, one), Add(one, e));
}

/// Moments of idle units decay without end; this stops them short of the subnormal numbers.
template <class D>
HWY_INLINE Vec<D> flushed(D d, Vec<D> x) {
  return IfThenZeroElse(Lt(Abs(x), Set(d, 1e-30F)), x);
}

void corrupt(const Noise& noise, float level, Key key, const float* clean, float* noisy, std::size_t n) {
  if (noise.kind == Corruption::gaussian) {
    const Key angle_key = key.at(0);
    each(n, [=](auto d, std::size_t i) HWY_ATTR {
      const auto u = uniform(d, random_bits(d, key, i));
      const auto v = uniform(d, random_bits(d, angle_key, i));
      const auto radius = Sqrt(Abs(Mul(Set(d, 2.0F), Log(d, Sub(Set(d, 1.0F), u)))));
      const auto normal = Mul(radius, Cos(d, Mul(v, Set(d, 2 * std::numbers::pi_v<float>))));
      StoreU(MulAdd(Set(d, level), normal, LoadU(d, clean + i)), d, noisy + i);
    });
    return;
  }
  const float pepper = noise.kind == Corruption::mask ? 0 : noise.pepper;
  const float salt = noise.kind == Corruption::mask ? 0 : noise.salt;
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto bits = random_bits(d, key, i);
    const auto is_salt = RebindMask(d, TestBit(bits, Set(RebindToUnsigned<decltype(d)>(), 1)));
    const auto replacement = IfThenElse(is_salt, Set(d, salt), Set(d, pepper));
    StoreU(IfThenElse(Lt(uniform(d, bits), Set(d, level)), replacement, LoadU(d, clean + i)), d, noisy + i);
  });
}

void decay_all(const float* a, float* out, std::size_t n) {
  each(n, [=](auto d, std::size_t i) HWY_ATTR { StoreU(decay(d, LoadU(d, a + i)), d, out + i); });
}

void activate(Activation activation, const float* bias, const float* a, float* y, std::size_t n) {
  const float threshold = activation == Activation::thresholded ? unit_threshold : 0;
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto sum = bias != nullptr ? Add(LoadU(d, a + i), LoadU(d, bias + i)) : LoadU(d, a + i);
    StoreU(activation == Activation::sigmoid ? sigmoid(d, sum, decay(d, sum))
           : activation == Activation::silu  ? Mul(sum, sigmoid(d, sum, decay(d, sum)))
                                             : IfThenZeroElse(Le(sum, Set(d, threshold)), sum),
           d, y + i);
  });
}

// sigmoid: h′ = s (1 − s);   SiLU: h′ = s + a s (1 − s),  where s = σ(a)
void apply_slope_at(Activation activation, const float* a, float* delta, std::size_t n) {
  const float threshold = activation == Activation::thresholded ? unit_threshold : 0;
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto x = LoadU(d, a + i);
    if (activation != Activation::sigmoid && activation != Activation::silu)
      return StoreU(IfThenElseZero(Gt(x, Set(d, threshold)), LoadU(d, delta + i)), d, delta + i);
    const auto s = sigmoid(d, x, decay(d, x));
    const auto slope = Mul(s, Sub(Set(d, 1.0F), s));
    StoreU(Mul(LoadU(d, delta + i), activation == Activation::silu ? MulAdd(x, slope, s) : slope), d,
           delta + i);
  });
}

/// The mean of term(tag, i) over `n` values.
template <class Term>
HWY_INLINE float mean_of(std::size_t n, const Term& term) {
  const ScalableTag<float> whole;
  const CappedTag<float, 1> one;
  auto sums = Zero(whole);
  std::size_t i = 0;
  for (; i + Lanes(whole) <= n; i += Lanes(whole)) sums = Add(sums, term(whole, i));
  float sum = GetLane(SumOfLanes(whole, sums));
  for (; i < n; ++i) sum += GetLane(term(one, i));
  return sum / static_cast<float>(n);
}

/// The mean of x, and 1 / σ.
HWY_INLINE std::pair<float, float> moments_of(const float* x, std::size_t n) {
  const float mean = mean_of(n, [=](auto d, std::size_t i) HWY_ATTR { return LoadU(d, x + i); });
  const float variance = mean_of(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto deviation = Sub(LoadU(d, x + i), Set(d, mean));
    return Mul(deviation, deviation);
  });
  return {mean, 1 / std::sqrt(variance + static_cast<float>(norm_epsilon))};
}

void normalise(const float* x, float* y, std::size_t n) {
  const std::pair moments = moments_of(x, n);
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    StoreU(Mul(Sub(LoadU(d, x + i), Set(d, moments.first)), Set(d, moments.second)), d, y + i);
  });
}

void backward_through_norm(const float* x, float* delta, std::size_t n) {
  const std::pair moments = moments_of(x, n);
  const auto y = [=](auto d, std::size_t i) HWY_ATTR {
    return Mul(Sub(LoadU(d, x + i), Set(d, moments.first)), Set(d, moments.second));
  };
  const float mean = mean_of(n, [=](auto d, std::size_t i) HWY_ATTR { return LoadU(d, delta + i); });
  const float along =
      mean_of(n, [=](auto d, std::size_t i) HWY_ATTR { return Mul(y(d, i), LoadU(d, delta + i)); });
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto rest = NegMulAdd(y(d, i), Set(d, along), Sub(LoadU(d, delta + i), Set(d, mean)));
    StoreU(Mul(rest, Set(d, moments.second)), d, delta + i);
  });
}

void drop_out(float share, Key key, std::size_t first, float* y, std::size_t n) {
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto drops = Lt(uniform(d, random_bits(d, key, first + i)), Set(d, share));
    StoreU(IfThenZeroElse(drops, LoadU(d, y + i)), d, y + i);
  });
}

void apply_slope(Activation activation, const float* y, float* delta, std::size_t n) {
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto value = LoadU(d, y + i);
    const auto incoming = LoadU(d, delta + i);
    StoreU(activation == Activation::sigmoid ? Mul(incoming, Mul(value, Sub(Set(d, 1.0F), value)))
                                             : IfThenElseZero(Gt(value, Zero(d)), incoming),
           d, delta + i);
  });
}

// cross-entropy: L = Σ max(a, 0) + log(1 + e^−|a|) − x a;   dL/da = σ(a) − x
// squared:       L = Σ (a − x)²;                            dL/da = 2 (a − x)
float loss_and_error(Loss loss, const float* x, float scale, float* a, std::size_t n) {
  HWY_ALIGN float sums[MaxLanes(ScalableTag<float>())] = {};
  each(n, [=, &sums](auto d, std::size_t i) HWY_ATTR {
    const auto target = LoadU(d, x + i);
    const auto logit = LoadU(d, a + i);
    if (loss == Loss::cross_entropy) {
      const auto e = decay(d, logit);
      const auto softplus = Add(ZeroIfNegative(logit), Log1p(d, e));
      Store(Add(Load(d, sums), NegMulAdd(target, logit, softplus)), d, sums);
      StoreU(Mul(Set(d, scale), Sub(sigmoid(d, logit, e), target)), d, a + i);
    } else {
      const auto difference = IfThenElseZero(Eq(target, target), Sub(logit, target));
      Store(MulAdd(difference, difference, Load(d, sums)), d, sums);
      StoreU(Mul(Set(d, 2 * scale), difference), d, a + i);
    }
  });
  return std::accumulate(std::begin(sums), std::end(sums), 0.0F);
}

void descend(const Update& constants, const float* g, const Learner& at, std::size_t n) {
  constexpr auto beta = static_cast<float>(adam_square_decay);
  constexpr auto one_less_beta = static_cast<float>(1 - adam_square_decay);
  each(n, [=, c = constants, theta = at.theta, m = at.m, v = at.v, mean = at.mean](auto d,
                                                                                   std::size_t i) HWY_ATTR {
    const auto gradient = LoadU(d, g + i);
    auto direction = gradient;
    if (m != nullptr) {
      direction = flushed(d, MulAdd(Set(d, c.decay), LoadU(d, m + i), Mul(Set(d, c.gain), gradient)));
      StoreU(direction, d, m + i);
    }
    if (v != nullptr) {
      const auto square = Mul(Set(d, one_less_beta), Mul(gradient, gradient));
      const auto mean_square = flushed(d, MulAdd(Set(d, beta), LoadU(d, v + i), square));
      StoreU(mean_square, d, v + i);
      direction = Div(direction, Add(Sqrt(mean_square), Set(d, c.epsilon)));
    }
    const auto moved = NegMulAdd(Set(d, c.rate), direction, Mul(Set(d, c.shrink), LoadU(d, theta + i)));
    StoreU(moved, d, theta + i);
    if (mean != nullptr)
      StoreU(MulAdd(Set(d, c.pull), Sub(moved, LoadU(d, mean + i)), LoadU(d, mean + i)), d, mean + i);
  });
}

void add(const float* term, float* sum, std::size_t n) {
  each(n, [=](auto d, std::size_t i)
              HWY_ATTR { StoreU(Add(LoadU(d, sum + i), LoadU(d, term + i)), d, sum + i); });
}

// Highway's own conversion truncates, which would shrink every weight.
void to_bf16(const float* values, Bf16* rounded, std::size_t n) {
  each(n, [=](auto d, std::size_t i) HWY_ATTR {
    const RebindToUnsigned<decltype(d)> u;
    const Rebind<Bf16, decltype(d)> narrow;
    const auto bits = BitCast(u, LoadU(d, values + i));
    const auto half = Add(Set(u, 0x7fff), And(ShiftRight<16>(bits), Set(u, 1)));
    StoreU(TruncateTo(narrow, ShiftRight<16>(Add(bits, half))), narrow, rounded + i);
  });
}

}  // namespace

Kernels make_kernels() {
  return {corrupt,  decay_all,   activate,       apply_slope_at, normalise, backward_through_norm,
          drop_out, apply_slope, loss_and_error, descend,        add,       to_bf16};
}

}  // namespace cda::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const cda::cpu::Kernels& cda::cpu::kernels() {
  static const Kernels chosen = CDA_FOR_THIS_PROCESSOR(make_kernels)();
  return chosen;
}
#endif
