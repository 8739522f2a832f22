package cuda

import (
	"fmt"
	"sync/atomic"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/planner"
)

// TurnName is the name of the kernels that start a loop and end each of its turns.
const TurnName = "weft_turn"

// Control is how the host and a run's loops talk, in mapped memory. The host zeroes it before each run.
type Control struct{ cancelled, goesOn uint32 }

// Cancel has every loop end, within a few milliseconds and a turn.
func (c *Control) Cancel() { atomic.StoreUint32(&c.cancelled, 1) }

// GoesOn returns the decision of the latest [Turn] that was not in a graph.
func (c *Control) GoesOn() bool { return atomic.LoadUint32(&c.goesOn) != 0 }

// WatchBytes is the size of TurnBindings.Watch.
const WatchBytes = 8

// Turn is the kernel that decides whether a [planner.Loop] goes on. After a turn, it also makes the moves.
type Turn struct {
	goesOn          *fusion.Buffer
	checks          int
	scalars, arrays []planner.Move
}

// TurnsOf returns the kernels that come before the first turn of l, and after each.
func TurnsOf(l *planner.Loop) (start, end Turn) {
	start, end = Turn{goesOn: l.While, checks: l.ChecksBefore}, Turn{goesOn: l.NextWhile, checks: l.ChecksWithin}
	for _, m := range l.Moves {
		if m.To.Bound == nil {
			end.scalars = append(end.scalars, m)
		} else {
			end.arrays = append(end.arrays, m)
		}
	}
	return start, end
}

// Source returns the kernel. In a graph it sets the condition of a while node, and otherwise Control.GoesOn.
func (t Turn) Source(wide, inGraph bool) string {
	g := turnGenerator("weft", wide, "")
	decision := "a.turn.control->goesOn = goesOn"
	if inGraph {
		decision = "cudaGraphSetConditional(a.turn.condition, goesOn)"
		g.line(`extern "C" __device__ void cudaGraphSetConditional(u64 handle, u32 value);`)
	}
	g.line("struct Args { Turn turn; %s};\n", t.members("moves"))
	g.open(`extern "C" __global__ void __launch_bounds__(%d) %s(const Args a) {`, blockThreads, TurnName)
	g.line("awaitEarlierKernels();")
	g.line("const bool goesOn = %s;", t.call("a.turn", "a.moves"))
	g.line("if (isFirstThread()) %s;", decision)
	g.close("}")
	g.line("\n}  // namespace weft")
	return g.out.String()
}

// turnGenerator opens a namespace with some declarations and turn.cuh.
func turnGenerator(namespace string, wide bool, declarations string) *generator {
	bucket := small
	if wide {
		bucket = huge
	}
	g := newGenerator(&config{analysis: analysis{program: &fusion.Program{}, bucket: bucket}, threads: blockThreads, vector: 1, rounds: 1})
	g.line("namespace %s {\n%s", namespace, declarations)
	g.declareConfig()
	g.include("types", "element", "memory", "slot", "run", "turn")
	g.line("")
	return g
}

// members declares the moves, if there are any.
func (t Turn) members(name string) string {
	if count := len(t.scalars) + len(t.arrays); count > 0 {
		return fmt.Sprintf("Move %s[%d]; ", name, count)
	}
	return ""
}

func (t Turn) call(turn, moves string) string {
	if t.members(moves) == "" {
		moves = "nullptr"
	}
	return fmt.Sprintf("endTurn<%d, %d>(%s, %s)", len(t.scalars), len(t.arrays), turn, moves)
}

// TurnBindings holds what the turns of one run work on.
type TurnBindings struct {
	Lock    uint64 // as in Bindings
	Control uint64 // the device's address of the run's Control
	Watch   uint64 // device memory that is zero at first
	Wide    bool
	Span    func(*fusion.Buffer) Span
}

// The sizes of a Turn and a Move in turn.cuh.
const turnBytes, moveBytes = 48, 40

func (t Turn) argBytes() int { return turnBytes + moveBytes*(len(t.scalars)+len(t.arrays)) }

// AppendArgs appends the kernel's one argument to dst. Its first word is left for the handle of a while node.
func (t Turn) AppendArgs(dst []byte, b *TurnBindings) []byte {
	dst = appendPair(appendPair(dst, 0, b.Lock), b.Control, b.Watch)
	dst = appendPair(dst, b.Span(t.goesOn).Address, uint64(t.checks))
	for _, moves := range [][]planner.Move{t.scalars, t.arrays} {
		for _, m := range moves {
			var measured uint64
			if m.Len != nil {
				measured = b.Span(m.Len).Address
			}
			dst = appendPair(dst, b.Span(m.To).Address, b.Span(m.From).Address)
			length, size := b.extent(m)
			dst = appendWord(appendPair(dst, measured, uint64(length)), uint64(size))
		}
	}
	return dst
}

// extent returns the most elements that m moves, and their size.
func (b *TurnBindings) extent(m planner.Move) (length, size int64) {
	a := analysis{bucket: small}
	if b.Wide {
		a.bucket = huge
	}
	return min(b.Span(m.To).Len, b.Span(m.From).Len), int64(a.sizeOf(m.To.Type))
}

// Grid returns the blocks and the threads of the launch: a thread for each packet, but at most one wave.
func (t Turn) Grid(b *TurnBindings, target Target) (blocks, threads int) {
	const packetBytes = 16
	bytes := int64(1)
	for _, m := range t.arrays {
		length, size := b.extent(m)
		bytes = max(bytes, length*size)
	}
	wave := int64(target.Multiprocessors * target.ThreadsPerSM / blockThreads)
	return int(min(intmath.CeilDiv(bytes, packetBytes*blockThreads), wave)), blockThreads
}
