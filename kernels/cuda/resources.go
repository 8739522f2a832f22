package cuda

import (
	"github.com/weft/weft/fusion"
)

// need estimates what a program takes for each item, and whatever the number of items for each thread.
// Only the shared memory must not be underestimated.
type resources struct {
	loadedBytes, registerBytes, sharedBytes, instructions int
	fixedRegisterBytes, fixedSharedBytes                  int
}

func (s *config) resources() resources {
	var n resources
	for in := range s.program.All() {
		if in.Scope == fusion.InItems {
			n.instructions += max(in.Op.Info().Cost, 1)
			s.addItemResources(&n, in)
		} else {
			s.addOtherResources(&n, in)
		}
	}
	staged := map[*fusion.Instr]bool{}
	for _, in := range s.scans {
		if s.stagesRows(in) {
			values, _ := s.staging(in)
			for _, v := range values {
				staged[v] = true
			}
			continue
		}
		switch state := s.paddedStateBytes(in); {
		case s.scansRows(in):
			n.sharedBytes += state
			s.addSharedForEachVector(&n, state)
		case s.interleaves():
			n.sharedBytes, n.fixedSharedBytes = n.sharedBytes+state, n.fixedSharedBytes+state
		}
		s.addOperatorResources(&n, in, 3, s.schedule == columns)
	}
	for v := range staged {
		n.sharedBytes += s.sizeOf(v.Type)
	}
	for _, in := range s.reductions {
		s.addOperatorResources(&n, in, 1, s.hasStridedGroups(in))
	}
	n.registerBytes = max(n.registerBytes, s.heldBytes())
	return n
}

func (s *config) addItemResources(n *resources, in *fusion.Instr) {
	size := s.sizeOf(in.Type)
	switch in.Code {
	case fusion.Load:
		switch {
		case s.neighbour(in) != nil: // it shares nearly all its registers with that one
		case s.guards[in] != nil: // these come one after another, so they need not all be held at once
			n.registerBytes += size / 2
		default:
			n.registerBytes, n.loadedBytes = n.registerBytes+size, n.loadedBytes+size
		}
	case fusion.Gather, fusion.Search:
		n.registerBytes += max(size, 4)
		n.instructions += 4
	case fusion.RankSort:
		n.instructions += maxInstructions / 4 // its loop is long, so it needs many threads
	case fusion.AtomicScatter:
		count, t := localBins(in)
		n.fixedSharedBytes += (count*t.Size() + s.threads - 1) / s.threads
		n.instructions += 6
	case fusion.RadixRank:
		n.registerBytes += 4
		n.sharedBytes += 1 + s.sortedBytes()
		n.fixedSharedBytes += 8
		n.instructions += 64
	case fusion.RowID:
		n.sharedBytes += 2
	}
}

func (s *config) addOtherResources(n *resources, in *fusion.Instr) {
	switch {
	case in.Code == fusion.Compact && in.Args[0].Code == fusion.Position:
		n.sharedBytes += 2
	case in.Code == fusion.Compact:
		n.sharedBytes += s.sizeOf(in.Type)
	case in.Code == fusion.Store && in.Scope == fusion.InCompacted && len(in.Args) > 1:
		n.fixedSharedBytes += (len(in.Args) | 1) * s.sizeOf(in.Args[0].Type)
	case in.Code == fusion.Count && in.Scope == fusion.InPerRow:
		s.addSharedForEachVector(n, 4)
	}
}

// addSharedForEachVector allows for a thread with fewer items than a vector, which still has one.
func (s *config) addSharedForEachVector(n *resources, bytes int) {
	n.sharedBytes += (bytes + s.vector - 1) / s.vector
	n.fixedSharedBytes += bytes
}

// addOperatorResources adds a scan or reduction that applies its operator some times to each item, and may
// put each thread's state in shared memory.
func (s *config) addOperatorResources(n *resources, in *fusion.Instr, times int, shared bool) {
	n.instructions += times * operatorCost(in)
	n.fixedRegisterBytes += s.stateRegisterBytes(in)
	if shared {
		n.fixedSharedBytes += int(stateSize(in))
	} else {
		n.fixedSharedBytes += int(ceilDiv(stateSize(in), 16)) // two for each warp
	}
}

// operatorCost returns about how many instructions the scan or reduction in takes to combine two states.
func operatorCost(in *fusion.Instr) int {
	cost := 1
	if in.Operator != nil {
		for _, inner := range in.Operator.Body {
			cost += max(inner.Op.Info().Cost, 1)
		}
	}
	return cost
}

// heldBytes returns what each item keeps in registers while its tile looks back: the operands of the
// scans, a state for each vector, and whatever was loaded and is used again with a scan's result.
func (s *config) heldBytes() int {
	held, perVector := map[*fusion.Instr]bool{}, 0
	for _, in := range s.program.Items {
		if in.Code == fusion.Scan {
			values, _ := s.held(in)
			for _, v := range values {
				held[v] = true
			}
		}
		for _, a := range in.Args {
			if in.Code != fusion.Scan && s.depth[in] > 0 && (a.Code == fusion.Load || a.Code == fusion.Gather) {
				held[a] = true
			}
		}
		if looksBack(in) && s.schedule == tiled {
			perVector += s.stateRegisterBytes(in)
		}
	}
	bytes := perVector / s.vector
	for v := range held {
		if v.Code == fusion.Load { // narrow elements stay packed
			bytes += s.sizeOf(v.Type)
		} else {
			bytes += max(s.sizeOf(v.Type), 4)
		}
	}
	return bytes
}

// paddedStateBytes returns at least the size of an operator's state as a struct.
func (s *config) paddedStateBytes(in *fusion.Instr) int {
	field := 4
	for _, a := range in.Args {
		field = max(field, s.sizeOf(a.Type))
	}
	return field * len(in.Args)
}

func (s *config) stateRegisterBytes(in *fusion.Instr) int {
	if in.Operator == nil {
		return 4
	}
	size := 0
	for _, a := range in.Args {
		size += max(s.sizeOf(a.Type), 4)
	}
	return size
}
