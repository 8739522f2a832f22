package vec

import "unsafe"

func (m *mover[T]) Transpose(dst, src unsafe.Pointer, a, b, run int) {
	to, from := slice[T](dst, a*b*run), slice[T](src, a*b*run)
	switch {
	case run == 1 && b == 8:
		unzip(m.unzip, to, unsafe.Slice((*[8]T)(src), a))
	case run == 1 && a == 8:
		zip(m.zip, unsafe.Slice((*[8]T)(dst), b), from)
	case a <= 1 || b <= 1:
		copy(to, from)
	case run == 1 && a >= b && m.split.takes(a):
		done := inBands(m.split, from, to, a, b)
		moveRuns(to[done:], from[done*b:], axis{b, a, 1}, axis{a - done, 1, b}, 1)
	case run == 1 && a < b && m.join.takes(b):
		done := inBands(m.join, to, from, b, a)
		moveRuns(to[done*a:], from[done:], axis{a, 1, b}, axis{b - done, a, 1}, 1)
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

// bandBytes is how much of each line a bandKernel moves.
const bandBytes = 16

func (k bandKernel) takes(lines int) bool { return k.run != nil && lines > k.lanes }

// inBands moves n lines of the given width from or to their columns, a band of a few columns at a time, and returns how many
// lines it has done. Where the sizes do not divide, the last band and the last round overlap the ones before.
//
// A line that is narrower than a band runs on into the next, so the last line is left to the caller. The columns that it
// lacks stand in for its last one. The kernels write in an order in which the right value comes last.
func inBands[T any](kernel bandKernel, lines, columns []T, n, width int) (done int) {
	size := int(unsafe.Sizeof(lines[0]))
	band, done := bandBytes/size, n
	if width < band {
		done--
	}
	offset := func(column int) int { return min(column, width-1) * n * size }
	for next := 0; next < width; next += band {
		first := max(min(next, width-band), 0)
		kernel.run(firstByte(lines[first:]), firstByte(columns[first*n:]), width*size, offset(1), offset(2), offset(3), done/kernel.lanes)
		if last := done - kernel.lanes; done%kernel.lanes != 0 {
			kernel.run(firstByte(lines[last*width+first:]), firstByte(columns[first*n+last:]), width*size, offset(1), offset(2), offset(3), 1)
		}
	}
	return done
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
