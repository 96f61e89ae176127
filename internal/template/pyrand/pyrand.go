// Package pyrand makes the same choices as Python's random.Random does from the same seed.
// Playbooks seed it with a host's name to pick, say, the minute of a cron job.
package pyrand

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"math"
	"math/big"
)

// The Mersenne Twister MT19937.
const (
	size   = 624
	middle = 397
)

// A Random is a source of choices, for one goroutine.
type Random struct {
	state []uint32 // nil for the system's own randomness
	next  int
}

// Unseeded returns a source that cannot be predicted.
func Unseeded() *Random { return &Random{} }

// FromText is random.Random(text).
func FromText(text string) *Random {
	digest := sha512.Sum512([]byte(text))
	return FromInt(new(big.Int).SetBytes(append([]byte(text), digest[:]...)))
}

// FromFloat is random.Random(f), which goes by Python's hash of f.
func FromFloat(f float64) *Random {
	const hashBits = 61
	fraction, exponent := math.Frexp(math.Abs(f))
	hash := big.NewInt(int64(fraction * (1 << 53)))
	hash.Lsh(hash, uint(((exponent-53)%hashBits+hashBits)%hashBits)).Mod(hash, big.NewInt(1<<hashBits-1))
	n := hash.Int64()
	if f < 0 {
		n = min(-n, -2)
	}
	return FromInt(new(big.Int).SetUint64(uint64(n)))
}

// FromInt is random.Random(seed).
func FromInt(seed *big.Int) *Random {
	key := make([]uint32, max(1, (seed.BitLen()+31)/32))
	bytes := seed.FillBytes(make([]byte, 4*len(key)))
	for i := range key {
		key[i] = binary.BigEndian.Uint32(bytes[len(bytes)-4*(i+1):])
	}
	s := make([]uint32, size)
	s[0] = 19650218
	for i := 1; i < size; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	mix := func(factor, addend uint32) {
		s[i] = (s[i] ^ (s[i-1]^s[i-1]>>30)*factor) + addend
		i++
		if i == size {
			s[0] = s[size-1]
			i = 1
		}
	}
	for k := range max(size, len(key)) {
		mix(1664525, key[k%len(key)]+uint32(k%len(key)))
	}
	for range size - 1 {
		mix(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return &Random{state: s}
}

func (r *Random) word() uint32 {
	s, i := r.state, r.next
	if s == nil {
		var bytes [4]byte
		rand.Read(bytes[:])
		return binary.BigEndian.Uint32(bytes[:])
	}
	r.next = (i + 1) % size
	y := s[i]&(1<<31) | s[r.next]&(1<<31-1)
	s[i] = s[(i+middle)%size] ^ y>>1 ^ y&1*0x9908b0df
	y = s[i] ^ s[i]>>11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// BelowBig returns a number from 0 up to but not including limit, which must be positive.
func (r *Random) BelowBig(limit *big.Int) *big.Int {
	for bits := limit.BitLen(); ; {
		n := new(big.Int)
		for shift := 0; shift < bits; shift += 32 {
			word := big.NewInt(int64(r.word() >> max(0, 32-(bits-shift))))
			n.Or(n, word.Lsh(word, uint(shift)))
		}
		if n.Cmp(limit) < 0 {
			return n
		}
	}
}

// Below is BelowBig for an int.
func (r *Random) Below(limit int) int { return int(r.BelowBig(big.NewInt(int64(limit))).Int64()) }

// Shuffle is Random.shuffle.
func Shuffle[T any](r *Random, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
