package vec

import "unsafe"

func (m *mover[T]) Transpose(dst, src unsafe.Pointer, a, b, run int) {
	to, from := slice[T](dst, a*b*run), slice[T](src, a*b*run)
	switch {
	case run == 1 && b == 8:
		unzip(m.unzip, to, unsafe.Slice((*[8]T)(src), a))
	case run == 1 && a == 8:
		zip(m.zip, unsafe.Slice((*[8]T)(dst), b), from)
	case run >= 8:
		for i := range a {
			for j := range b {
				copy(to[(j*a+i)*run:][:run], from[(i*b+j)*run:])
			}
		}
	case a >= b:
		moveRuns(to, from, axis{b, a * run, run}, axis{a, run, b * run}, run)
	default:
		moveRuns(to, from, axis{a, run, b * run}, axis{b, a * run, run}, run)
	}
}

// axis is a length, and the steps along it in the destination and the source.
type axis struct{ n, out, in int }

// moveRuns keeps the long axis innermost, in bands that stay in the L1 cache.
func moveRuns[T any](dst, src []T, short, long axis, run int) {
	const band = 128
	for first := 0; first < long.n; first += band {
		for j := range short.n {
			for k := range run {
				out, in := first*long.out+j*short.out+k, first*long.in+j*short.in+k
				moveStrided(dst[out:], src[in:], axis{min(band, long.n-first), long.out, long.in})
			}
		}
	}
}

// moveStrided checks its bounds once, outside the loop.
func moveStrided[T any](dst, src []T, along axis) {
	_, _ = dst[(along.n-1)*along.out], src[(along.n-1)*along.in]
	size := int(unsafe.Sizeof(dst[0]))
	to, from := unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0])
	for out, in := 0, 0; out < along.n*along.out*size; out, in = out+along.out*size, in+along.in*size {
		*(*T)(unsafe.Add(to, out)) = *(*T)(unsafe.Add(from, in))
	}
}

func quarters[T any](s []T, n int) (a, b, c, d []T) {
	return s[:n], s[n:][:n], s[2*n:][:n], s[3*n:][:n]
}

// inRounds reports whether kernel did the whole job. Lines left over take a round that overlaps the one before.
func inRounds[T any](kernel zipKernel, lines [][8]T, columns []T) bool {
	last := len(lines) - kernel.lanes
	if kernel.run == nil || last < 0 {
		return false
	}
	kernel.run(firstByte(lines), firstByte(columns), len(lines), len(lines)/kernel.lanes)
	if len(lines)%kernel.lanes != 0 {
		kernel.run(firstByte(lines[last:]), firstByte(columns[last:]), len(lines), 1)
	}
	return true
}

// unzip writes the columns of src one after another. Four at a time fit the registers.
func unzip[T any](kernel unzipKernel, dst []T, src [][8]T) {
	if inRounds(kernel, src, dst) {
		return
	}
	for _, first := range [...]int{0, 4} {
		a, b, c, d := quarters(dst[first*len(src):], len(src))
		for i := range src {
			x := (*[4]T)(src[i][first&4:])
			a[i], b[i], c[i], d[i] = x[0], x[1], x[2], x[3]
		}
	}
}

// zip undoes unzip.
func zip[T any](kernel zipKernel, dst [][8]T, src []T) {
	if inRounds(kernel, dst, src) {
		return
	}
	for _, first := range [...]int{0, 4} {
		a, b, c, d := quarters(src[first*len(dst):], len(dst))
		for i := range dst {
			x := (*[4]T)(dst[i][first&4:])
			x[0], x[1], x[2], x[3] = a[i], b[i], c[i], d[i]
		}
	}
}
