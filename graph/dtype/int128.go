package dtype

import (
	"math/big"
	"math/bits"
)

// Int128 is a signed 128-bit integer in two's complement.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Big returns x as a big integer.
func (x Int128) Big() *big.Int {
	b := big.NewInt(x.Hi)
	return b.Lsh(b, 64).Add(b, new(big.Int).SetUint64(x.Lo))
}

// String returns x in decimal.
func (x Int128) String() string { return x.Big().String() }

// Add returns x + y, wrapped.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi + y.Hi + int64(carry)}
}

// Sub returns x - y, wrapped.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi - y.Hi - int64(borrow)}
}

// Less reports whether x < y.
func (x Int128) Less(y Int128) bool { return x.Hi < y.Hi || x.Hi == y.Hi && x.Lo < y.Lo }

// Min returns the lesser of x and y.
func (x Int128) Min(y Int128) Int128 {
	if y.Less(x) {
		return y
	}
	return x
}

// Max returns the greater of x and y.
func (x Int128) Max(y Int128) Int128 {
	if x.Less(y) {
		return y
	}
	return x
}
