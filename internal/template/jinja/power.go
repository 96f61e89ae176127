package jinja

import (
	"math"
	"math/big"
)

// C's pow and log round correctly in all but the rarest cases, and Go's do not. Their last digit
// shows in rendered files, so they are worked out here with bits to spare.
const precision = 160

func precise(f float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(f) }

// exp sums the series for a small part of x, and squares its way back.
func exp(x *big.Float) *big.Float {
	const halvings = 16
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := precise(1), precise(1)
	for n := 1.0; n < 20; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), precise(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// ln improves Go's logarithm by one step of Newton's method.
func ln(x float64) *big.Float {
	guess := precise(math.Log(x))
	ratio := precise(x)
	ratio.Quo(ratio, exp(guess))
	return guess.Add(guess, ratio.Sub(ratio, precise(1)))
}

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// Log is Python's math.log(x), or math.log10(x) if decimal.
func Log(x float64, decimal bool) float64 {
	if x <= 0 {
		Fail("expected a positive input")
	}
	if !isFinite(x) {
		return x
	}
	result := ln(x)
	if decimal {
		result.Quo(result, ln(10))
	}
	f, _ := result.Float64()
	return f
}

// Power is Python's math.pow.
func Power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !isFinite(x) || !isFinite(y) || rough == 0 {
		return rough
	}
	if !isFinite(rough) {
		Fail("math range or domain error")
	}
	exponent := ln(math.Abs(x + float64(AsInt(x == 0)))) // 0 ** 0 is 1 ** 0
	f, _ := exp(exponent.Mul(exponent, precise(y))).Float64()
	return math.Copysign(f, rough)
}
