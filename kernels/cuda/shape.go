package cuda

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// walk is how a kernel's blocks go through its positions.
type walk int

const (
	sweep   walk = iota // in any order; see sweep.cuh
	tiled               // a tile for each block, in order; see tile.cuh
	columns             // likewise, but along strided rows; see columns.cuh
)

func walkOf(p *fusion.Program) walk {
	ordered := p.Reverse || p.Rows != nil && p.Rows.Offsets != nil
	for in := range p.All() {
		ordered = ordered || in.Code == fusion.Scan || in.Code == fusion.Rank || in.Code == fusion.Bucket ||
			in.Code == fusion.Reduce && !in.Operator.Commutative
	}
	switch {
	case !ordered:
		return sweep
	case isStrided(p):
		return columns
	}
	return tiled
}

// has reports whether the lanes of p have an instruction of some code.
func has(p *fusion.Program, code fusion.Code) bool {
	return slices.ContainsFunc(p.Lanes, func(in *fusion.Instr) bool { return in.Code == code })
}

func isStrided(p *fusion.Program) bool { return p.Rows != nil && p.Rows.Strided }

// shape is how a kernel lays a program out on threads.
type shape struct {
	walk      walk
	class     Class
	streaming bool // the data is not expected to stay in the cache
	scouting  bool // the first tiles find where the others begin
	ahead     int  // how many positions further on a tile prefetches, if any

	threads, vector, rounds int
	blocksPerMultiprocessor int // that its registers should allow

	scans      []*fusion.Instr // the instructions that look back
	reductions []*fusion.Instr // and those that leave partial results
	bins       []*fusion.Instr // and those that accumulate
	bucket     *fusion.Instr
	guards     map[*fusion.Instr]*fusion.Instr // the masks outside which loads need not read
	// finalInLastTile says that Final needs only totals that the last tile has from its look-back,
	// so the blocks need not be counted.
	finalInLastTile bool
}

func (s shape) lanes() int { return s.vector * s.rounds }

func (s shape) tileSize() int { return s.threads * s.lanes() }

// chooseShape gives each thread as many lanes as its registers and its block's shared memory allow.
func chooseShape(p *fusion.Program, c Class) shape {
	s := shape{walk: walkOf(p), class: c, threads: blockThreads}
	s.findStages(p)
	s.guards = s.guardsOf(p)
	if s.bucket != nil && c >= large {
		s.threads = sortThreads
	}
	s.vector = s.chooseVector(p)
	need := s.needOf(p)

	lanes := largeLanes
	switch {
	case c == tiny:
		lanes = max(tinyLanes, min(s.vector, smallLanes))
	case c == small:
		lanes = max(smallLanes, s.vector)
	case s.bucket != nil, s.walk == sweep && (p.Rows != nil || len(s.reductions)+len(s.bins) != 1):
		lanes = max(sweepLanes, s.vector)
	}
	for lanes > 1 && (lanes*need.registerBytes > laneBytes || lanes*need.instructions > laneInstructions ||
		lanes*need.sharedBytes*s.threads > sharedBytes-need.fixedSharedBytes*s.threads) {
		lanes /= 2
	}
	for s.bucket == nil && s.threads > 64 && (lanes*need.sharedBytes+need.fixedSharedBytes)*s.threads > sharedBytes {
		s.threads /= 2
	}
	s.vector = min(s.vector, lanes)
	s.rounds = lanes / s.vector

	s.streaming = s.bucket == nil && (s.walk == tiled && c >= large || s.walk == sweep && p.Rows != nil)
	s.scouting = c >= large && p.Rows != nil && p.Rows.Offsets != nil
	if s.walk == tiled && c >= large && need.loadedBytes > 0 {
		s.ahead = prefetchBytes / need.loadedBytes &^ (cacheLine - 1)
	}
	s.blocksPerMultiprocessor = s.chooseResidency(p, need)
	return s
}

// chooseResidency returns how many blocks the compiler should leave registers for. Blocks that wait for
// others need many neighbours to keep memory busy, and are worth a few spills.
func (s *shape) chooseResidency(p *fusion.Program, n need) int {
	const registerFile, mostThreads = 64 << 10, 2048
	registers := baseRegisters + (s.lanes()*n.registerBytes+n.fixedRegisterBytes)/4
	if p.Rows != nil {
		registers += rowRegisters
	}
	switch {
	case s.bucket != nil:
		return 2
	case s.walk == columns:
		registers = max(registers+n.instructions, 128) // each lane has an address of its own
	case p.Rows != nil && s.walk == tiled && !has(p, fusion.Scan):
		registers = min(registers, 48) + n.instructions/16 // nothing stays in registers for long
	case s.walk == sweep && len(s.reductions)+len(s.bins) > 0:
		registers = max(registers+n.instructions/3, 64)
	case s.walk == sweep || s.lanes() < largeLanes:
		registers = max(registers+n.instructions/8, 48)
	default:
		registers += n.instructions/8 - registers/8
	}
	return max(min(registerFile/registers, mostThreads)/s.threads, 1)
}

func gathersOwnWrites(p *fusion.Program) bool {
	return slices.ContainsFunc(p.Final, func(in *fusion.Instr) bool { return in.Code == fusion.Gather && p.Writes(in.Buffer) })
}

func (s *shape) findStages(p *fusion.Program) {
	depth := depths(p)
	// In a short run, a reduction that looks back beside the scans saves the wait for its partial results.
	ridesAlong := s.walk == tiled && s.class <= small &&
		slices.ContainsFunc(p.Lanes, looksBack) && !slices.ContainsFunc(p.Final, func(in *fusion.Instr) bool {
		return in.Code == fusion.Reduce && depth[in] > 0
	})
	s.finalInLastTile = len(p.Final) > 0 && !gathersOwnWrites(p) &&
		!has(p, fusion.Accumulate) &&
		!slices.ContainsFunc(p.Final, func(in *fusion.Instr) bool {
			return in.Code == fusion.Reduce && !ridesAlong || in.Code == fusion.Count && in.Args == nil
		})
	for in := range p.All() {
		perRow := in.Scope == fusion.InPerRow
		switch {
		case looksBack(in), in.Code == fusion.Reduce && (perRow && s.walk != sweep || !perRow && s.finalInLastTile):
			s.scans = append(s.scans, in)
		case in.Code == fusion.Reduce, in.Code == fusion.Count && !perRow && !s.finalInLastTile:
			s.reductions = append(s.reductions, in)
		case in.Code == fusion.Accumulate:
			s.bins = append(s.bins, in)
		case in.Code == fusion.Bucket:
			s.bucket = in
		}
	}
}

func looksBack(in *fusion.Instr) bool { return in.Code == fusion.Scan || in.Code == fusion.Rank }

// stagesRows reports whether in reduces rows from shared memory.
func (s *shape) stagesRows(in *fusion.Instr) bool {
	return s.walk == tiled && in.Scope == fusion.InPerRow
}

// chooseVector makes the narrowest array's accesses 16 bytes, unless a wider one's would then leave
// gaps between neighbouring threads.
func (s *shape) chooseVector(p *fusion.Program) int {
	if s.bucket != nil || isStrided(p) {
		return 1
	}
	vector, most, mostLoaded := 0, 16, 16
	for _, in := range p.Lanes {
		switch {
		case in.Code == fusion.Load:
			vector, mostLoaded = max(vector, 16/s.sizeOf(in.Type)), min(mostLoaded, 32/s.sizeOf(in.Type))
		case in.Code == fusion.Store:
			size := s.sizeOf(in.Args[0].Type)
			if in.Buffer.Role != fusion.Temporary {
				size = in.Buffer.Type.Size()
			}
			vector, most = max(vector, 16/size), min(most, 16/size)
		case in.Code == fusion.Gather:
			most = min(most, 16/s.sizeOf(in.Type))
		case in.Code == fusion.Scan && in.Type == elem.F32:
			mostLoaded = min(mostLoaded, 8) // a longer run of additions could break the bound on a sum's error
		}
	}
	// A warp scan costs the same however long the vectors, so where it is dear, they are worth some gaps.
	if slices.ContainsFunc(p.Lanes, func(in *fusion.Instr) bool {
		return in.Code == fusion.Scan && (in.Mask != nil || in.ByRow || in.Heads != nil)
	}) {
		vector, most = max(vector, 8), 2*most
	}
	return min(cmp.Or(vector, 4), most, mostLoaded)
}

// neighbour returns the load of the same array that has most of what the shifted load in needs, or nil.
func (s *shape) neighbour(p *fusion.Program, in *fusion.Instr) *fusion.Instr {
	if in.Code != fusion.Load || len(in.Args) == 0 || in.Args[0].Code != fusion.Const || isGivenOffsets(in.Buffer) {
		return nil
	}
	i := slices.IndexFunc(p.Lanes, func(other *fusion.Instr) bool {
		return other.Code == fusion.Load && other.Buffer == in.Buffer && len(other.Args) == 0 && s.guards[other] == nil
	})
	if offset := in.Args[0].Value.Int(); i < 0 || max(offset, -offset) >= int64(s.vector) {
		return nil
	}
	return p.Lanes[i]
}

func (s *shape) sizeOf(t elem.Type) int {
	if t == elem.Index && s.class != huge {
		return 4
	}
	return t.Size()
}

// need is what a program takes for each lane, and whatever the number of lanes for each thread.
type need struct {
	loadedBytes, registerBytes, sharedBytes, instructions int
	fixedRegisterBytes, fixedSharedBytes                  int
}

func (s *shape) needOf(p *fusion.Program) need {
	var n need
	for _, in := range p.Lanes {
		n.instructions += max(in.Op.Info().Cost, 1)
		switch in.Code {
		case fusion.Load:
			if s.neighbour(p, in) != nil {
				n.registerBytes += s.sizeOf(in.Type) / s.vector
				continue
			}
			n.registerBytes, n.loadedBytes = n.registerBytes+s.sizeOf(in.Type), n.loadedBytes+s.sizeOf(in.Type)
		case fusion.Gather, fusion.Search:
			n.registerBytes += max(s.sizeOf(in.Type), 4)
			n.instructions += 4
		case fusion.Order:
			n.instructions += laneInstructions / 4 // its loop is long, so it needs many threads
		case fusion.Accumulate:
			count, t := localBins(in)
			n.fixedSharedBytes += (count*t.Size() + s.threads - 1) / s.threads
			n.instructions += 6
		case fusion.Bucket:
			n.registerBytes, n.sharedBytes = n.registerBytes+4, n.sharedBytes+1+s.sortedBytes(p)
			n.fixedSharedBytes += 4
			n.instructions += 64
		case fusion.RowID:
			n.sharedBytes += 2
		}
	}
	staged := map[*fusion.Instr]bool{}
	for _, in := range s.scans {
		if !s.stagesRows(in) {
			s.addScan(&n, in)
			continue
		}
		values, _ := s.staging(in)
		for _, v := range values {
			staged[v] = true
		}
	}
	for v := range staged {
		n.sharedBytes += s.sizeOf(v.Type)
	}
	n.registerBytes = max(n.registerBytes-s.guardedBytes(p)/2, s.heldBytes(p))
	for _, in := range s.reductions {
		n.fixedRegisterBytes += s.stateBytes(in)
		n.instructions += operatorCost(in.Operator)
		if s.spacesTeams(p, in) {
			n.fixedSharedBytes += int(stateSize(in))
		}
	}
	for in := range p.All() {
		switch {
		case in.Code == fusion.Keep && in.Args[0].Code == fusion.Position:
			n.sharedBytes += 2
		case in.Code == fusion.Keep:
			n.sharedBytes += s.sizeOf(in.Type)
		case in.Code == fusion.Store && in.Scope == fusion.InKept && len(in.Args) > 1:
			n.fixedSharedBytes += (len(in.Args) | 1) * s.sizeOf(in.Args[0].Type)
		case in.Code == fusion.Count && in.Scope == fusion.InPerRow:
			n.sharedBytes += (4 + s.vector - 1) / s.vector
		}
	}
	return n
}

func (s *shape) addScan(n *need, in *fusion.Instr) {
	state := s.stateBytes(in)
	n.instructions += 3 * operatorCost(in.Operator)
	n.fixedRegisterBytes += state
	if s.walk == columns {
		n.fixedSharedBytes += int(stateSize(in))
	}
}

// heldBytes returns what each lane keeps in registers while its tile looks back: the operands of the
// scans, a state for each vector, and whatever was loaded and is used again with a scan's result.
func (s *shape) heldBytes(p *fusion.Program) int {
	held, depth := map[*fusion.Instr]bool{}, depths(p)
	perVector := 0
	for _, in := range p.Lanes {
		for _, a := range in.Args {
			if in.Code == fusion.Scan {
				held[cmp.Or(widenedFrom(in), a)] = true
			} else if depth[in] > 0 && (a.Code == fusion.Load || a.Code == fusion.Gather) {
				held[a] = true
			}
		}
		if looksBack(in) && s.walk == tiled {
			perVector += s.stateBytes(in)
		}
	}
	bytes := perVector / s.vector
	for v := range held {
		if v.Code == fusion.Load {
			bytes += s.sizeOf(v.Type)
		} else {
			bytes += max(s.sizeOf(v.Type), 4)
		}
	}
	return bytes
}

// spacesTeams reports whether the threads that share the reduction in lie apart in their block.
func (s *shape) spacesTeams(p *fusion.Program, in *fusion.Instr) bool {
	return in.Scope == fusion.InPerRow && p.Rows.Strided
}

// stateBytes returns the registers that one state of a scan or reduction takes.
func (s *shape) stateBytes(in *fusion.Instr) int {
	if in.Operator == nil {
		return 4
	}
	size := 0
	for _, a := range in.Args {
		size += max(s.sizeOf(a.Type), 4)
	}
	return size
}

func operatorCost(op *fusion.Operator) int {
	cost := 1
	if op != nil {
		for _, in := range op.Body {
			cost += max(in.Op.Info().Cost, 1)
		}
	}
	return cost
}
