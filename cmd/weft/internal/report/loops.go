package report

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// Loop describes how a GPU repeats some kernels.
type Loop struct {
	Name    string `json:"name"`
	Kernels []int  `json:"kernels"` // its body, with those of inner loops
	// Resident says that one kernel takes all the turns. If not, they run under a CUDA graph's while node.
	Resident bool `json:"resident"`
	// Launches is how many each turn takes, apart from the turns of inner loops.
	Launches int `json:"launches_per_turn"`
	// Copied is the state that each turn copies, since it cannot be changed in place.
	Copied []Value `json:"copied"`

	kernel *cuda.Resident // if it starts one
}

// describeLoops adds the loops among steps, and returns how many launches the steps take, apart from those of any turn.
func (p *Plan) describeLoops(steps []planner.Step, values map[*fusion.Buffer]Value, resident bool) (launches int) {
	for _, s := range steps {
		if s.Loop == nil {
			p.Kernels[s.Kernel.ID].resident = resident
			continue
		}
		l := Loop{Name: s.Loop.Name, Resident: resident, Copied: []Value{}}
		if !resident {
			l.kernel = p.residentFor(s.Loop)
			l.Resident = l.kernel != nil
		}
		for _, k := range s.Loop.Kernels() {
			l.Kernels, p.Kernels[k.ID].Loop = append(l.Kernels, k.ID), l.Name
		}
		for _, m := range s.Loop.Moves {
			if m.To.Bound != nil {
				l.Copied = merge(l.Copied, values[m.From])
			}
		}
		at := len(p.Loops)
		p.Loops = append(p.Loops, l)
		if body := p.describeLoops(s.Loop.Body, values, l.Resident); !l.Resident {
			p.Loops[at].Launches = body + 1 // one more ends the turn
		}
	}
	return len(steps)
}

// residentFor returns the kernel that runs all of l at these sizes, or nil.
func (p *Plan) residentFor(l *planner.Loop) *cuda.Resident {
	for _, r := range cuda.Residents(p.source, l, target) {
		if !cuda.Wide(p.source.Scalars, p.estimates.size) && r.Fits(p.estimates.size, false) {
			return r
		}
	}
	return nil
}

// String says which kernels the loop repeats, and how.
func (l Loop) String() string {
	way := fmt.Sprintf("%d a turn, under a CUDA graph's while node", l.Launches)
	if l.Resident {
		way = "none a turn: one resident kernel takes all the turns"
	}
	text := fmt.Sprintf("loop %s\n  body     kernels %s\n  launches %s\n", l.Name, join(l.Kernels), way)
	if len(l.Copied) > 0 {
		text += fmt.Sprintf("  copies   %s\n", join(l.Copied))
	}
	return text
}

// loopsFrom returns the loops whose body starts with k.
func (p *Plan) loopsFrom(k Kernel) []Loop {
	return slices.DeleteFunc(slices.Clone(p.Loops), func(l Loop) bool { return l.Kernels[0] != k.ID })
}

// Turns describes a loop in a run.
type Turns struct {
	Name     string `json:"name"`
	Turns    int64  `json:"turns"`
	Launches int    `json:"launches_per_turn"`
}

func (s side) loopTable() table {
	t := table{{"Loops, " + s.Title, "turns", "launches a turn"}}
	for _, l := range s.Loops {
		t = append(t, []string{l.Name, fmt.Sprint(l.Turns), fmt.Sprint(l.Launches)})
	}
	return t
}
