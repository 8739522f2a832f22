package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/planner"
)

// ResidentName is the name of every resident kernel's entry point.
const ResidentName = "weft_loop"

// Resident is a loop, and those within it, as one launch of one block. A barrier then replaces each launch of each turn.
//
// Its arguments are those of the launches that it replaces, in order, each added by [AppendResidentArgs].
type Resident struct {
	// Stages give each kernel's Launch and arguments. They have no Source of their own.
	Stages  []*Kernel
	Threads int

	loop *planner.Loop
	residentSize
}

// residentSize is one of the sizes in which resident kernels come.
type residentSize struct {
	bucket  Bucket
	owner   owner
	threads int
	// items is how many each thread takes. If there are several, a tiled stage has code for each, and takes the fewest that
	// cover its true length in that turn: one block is bound by its instructions, and runs them for dead items too.
	items []int
	// maxBlocks is the most tiles of a stage. It is doubled if their number is only a bound.
	maxBlocks int
	// maxStages keeps the kernel quick to compile, since its stages cannot compile side by side.
	maxStages int
}

// Beyond these sizes, it is quicker to spread each stage over the device and pay for the launches.
var residentSizes = []residentSize{
	{tiny, warpOwner, 256, []int{4}, 1, 16},
	{small, blockOwner, 512, []int{2, 4, 8}, 2, maxChained},
}

// Residents returns the resident kernels that can run a loop of p, the one for the smallest runs first.
func Residents(p *planner.Plan, l *planner.Loop, t Target) (residents []*Resident) {
	if p.Options.Unfused || t.forcedBucket != "" {
		return nil
	}
	for _, size := range residentSizes {
		r := &Resident{Threads: size.threads, loop: l, residentSize: size}
		for _, k := range l.Kernels() {
			r.Stages = append(r.Stages, &Kernel{Name: k.Name, config: size.config(k.Program, slices.Max(size.items), t), target: t})
		}
		if len(r.Stages) <= size.maxStages && r.argBytes() <= maxArgBytes && !slices.ContainsFunc(r.Stages, func(k *Kernel) bool { return k.threads != r.Threads || !k.fitsShared() }) {
			residents = append(residents, r)
		}
	}
	return residents
}

func (s residentSize) config(p *fusion.Program, items int, t Target) *config {
	if p.Holds() {
		c := &config{analysis: analyse(p, large.heldBy(s.owner)), resident: true}
		c.holdConfig(s.threads, t)
		return c
	}
	return tunedConfig(p, max(s.bucket, Buckets(p, t)[0]), t.Arch, &residentBlock{s.threads, items})
}

// residentBlock is the threads that a stage must have, and the most items for each.
type residentBlock struct{ threads, items int }

func (r *Resident) argBytes() (total int) {
	for _, k := range r.Stages {
		total += runBytes + 2*argsAlignment + 24*len(k.program.Buffers) + 16*len(k.program.Args)
	}
	for _, l := range r.loop.WithInner() {
		start, end := TurnsOf(l)
		total += start.argBytes() + end.argBytes() + 4*argsAlignment
	}
	return total
}

// Fits reports whether the stages are small enough, given the values of Host scalars. If forced, it reports whether they can run at all.
func (r *Resident) Fits(value func(*ir.Node) int64, forced bool) bool {
	return !slices.ContainsFunc(r.Stages, func(k *Kernel) bool {
		e, limit := k.program.Bounds.Extent(value), r.maxBlocks
		if k.program.Len.Code != fusion.Arg && k.program.Len.Code != fusion.Const && limit > 1 {
			limit *= 2
		}
		launch, work := k.Launch(e), max(e.Len, e.Rows)
		if k.pairwise != nil {
			work *= k.pairDepth(value)
		}
		tooMany := launch.Blocks > limit && !k.loopsAlone() || work > int64(limit*max(k.tileSize(), minResidentTile))
		return !k.holds(e) || launch.SharedBytes > 0 || r.isSingle(k) && !k.loopsAlone() && launch.Blocks > 1 || tooMany && !forced
	})
}

// minResidentTile is the work that one block does in the time of a launch, however small its tiles.
const minResidentTile = 2048

// pairDepth returns the number of terms in each pair, or a large number if only the device knows it.
func (c *config) pairDepth(value func(*ir.Node) int64) int64 {
	switch depth := c.pairwise.Args[0]; depth.Code {
	case fusion.Const:
		return depth.Value.Int()
	case fusion.Arg:
		return value(c.program.Args[depth.Index])
	}
	return minResidentTile
}

// loopsAlone reports whether one block can cover all positions.
func (c *config) loopsAlone() bool { return c.schedule == gridStride && c.program.Rows == nil }

// isSingle reports whether a stage always has one block. All its code for working with others then folds away.
func (r *Resident) isSingle(k *Kernel) bool { return r.maxBlocks == 1 || k.loopsAlone() }

// oneBlock hides the variables of resident.cuh.
const oneBlock = "[[maybe_unused]] constexpr uint3 blockIdx{0, 0, 0}, gridDim{1, 1, 1};\n"

// Source returns the kernel's CUDA. Each stage has a namespace, since each has its own launch configuration.
func (r *Resident) Source() string {
	g := turnGenerator("weft::resident", false, oneBlock)
	w := &residentWriter{Resident: r, generator: g}
	g.indent++
	head := g.out.String()
	g.out.Reset()
	w.writeLoop(r.loop)

	shared := argsAlignment
	for _, k := range r.Stages {
		shared = max(shared, k.sharedBytes()+sharedHeadroom/2)
	}
	return fmt.Sprintf(`namespace weft {

constexpr int SharedBytes = %d;

%s
}  // namespace weft

%s
%s
struct Args {
%s};

inline void run(const Args& a) {
  awaitEarlierKernels();
%s}

}  // namespace weft::resident

namespace weft {

extern "C" __global__ void __launch_bounds__(%d, 1) %s(const resident::Args a) { resident::run(a); }

}  // namespace weft
`, shared, deviceCode("resident"), &w.stages, head, &w.members, &g.out, r.Threads, ResidentName)
}

// residentWriter writes a loop's calls as the generator's lines, and collects what they need.
type residentWriter struct {
	*Resident
	*generator
	stages, members strings.Builder
	count           int // of the stages so far
}

func (w *residentWriter) writeLoop(l *planner.Loop) {
	start, end := TurnsOf(l)
	w.open("if (%s) do {", w.turn(start, fmt.Sprint("start", l.First)))
	for _, s := range l.Body {
		if s.Loop != nil {
			w.writeLoop(s.Loop)
		} else {
			w.writeStage()
		}
	}
	w.close(fmt.Sprintf("} while (%s);", w.turn(end, fmt.Sprint("end", l.First))))
}

// turn declares the arguments of t, and returns its decision for the whole block.
func (w *residentWriter) turn(t Turn, name string) string {
	fmt.Fprintf(&w.members, "  alignas(%d) i64 %sBlocks;\n  alignas(%[1]d) Turn %[2]s; %s\n", argsAlignment, name, t.members(name+"Moves"))
	return fmt.Sprintf("__syncthreads_or(%s)", t.call("a."+name, "a."+name+"Moves"))
}

func (w *residentWriter) writeStage() {
	k, name := w.Stages[w.count], fmt.Sprint("stage", w.count)
	w.count++
	fmt.Fprintf(&w.members, "  alignas(%d) i64 %sBlocks;\n  alignas(%[1]d) %[2]s::Args %[2]s;\n", argsAlignment, name)
	if w.isSingle(k) {
		w.runSingle(k.config, name, name)
		return
	}
	w.stages.WriteString(source(k.config, "weft::"+name, stageHead))
	if k.schedule != tiled || isSegmented(k.program) {
		w.line("runBlocks(a.%sBlocks, [&] { %[1]s::run(a.%[1]s); });", name)
		return
	}
	w.stages.WriteString(workSource(k.config, "weft::"+name))
	w.line("const i64 %sWork = %[1]s::work(a.%[1]s);", name)
	keyword := "if"
	for _, items := range w.residentSize.items {
		if c := w.residentSize.config(k.program, items, k.target); c.threads == k.threads && c.items() == items && items < k.items() {
			w.open("%s (%sWork <= %d) {", keyword, name, c.tileWork())
			w.runSingle(c, fmt.Sprint(name, "_", items), name)
			w.close("}")
			keyword = "else if"
		}
	}
	w.line("%srunBlocks(clamp<i64>((%sWork - 1) / %d + 1, 1, a.%[2]sBlocks), [&] { %[2]s::run(a.%[2]s); });", strings.TrimSuffix(keyword, "if"), name, k.tileWork())
}

const stageHead = "inline void run(const Args& a)"

// runSingle writes a stage of one block, and its call on the arguments of the same or an equal stage.
func (w *residentWriter) runSingle(c *config, name, args string) {
	fmt.Fprintf(&w.stages, "namespace weft::%s {\n%s}\n%s", name, oneBlock, source(c, "weft::"+name, stageHead))
	w.line("%s::run(resident::bitcast<%[1]s::Args>(a.%s));", name, args)
	w.line("__syncthreads();")
}

// tileWork returns how many elements and ends of ragged rows a tile is sure to cover.
func (c *config) tileWork() int {
	switch {
	case isRagged(c.program):
		return c.tileSize() - tileAlignment - c.slack
	case c.program.Reverse:
		return c.tileSize() - c.vector
	}
	return c.tileSize()
}

// workSource returns the function that counts those in the present turn.
func workSource(c *config, namespace string) string {
	g, p := newGenerator(c), c.program
	needed, work := map[*fusion.Instr]bool{p.Len: true}, g.bounded(p.Len, "maxLength")
	if isRagged(p) {
		needed[p.Rows.Count], work = true, fmt.Sprintf("i64(%s) + %s", work, g.bounded(p.Rows.Count, "maxRows"))
	}
	for _, in := range slices.Backward(p.Uniform) {
		for _, operand := range in.Operands() {
			needed[operand] = needed[operand] || needed[in]
		}
	}
	g.line("namespace %s {\n", namespace)
	g.open("inline i64 work([[maybe_unused]] const Args& a) {")
	g.scalars(slices.DeleteFunc(slices.Clone(p.Uniform), func(in *fusion.Instr) bool { return !needed[in] }))
	g.line("return %s;", work)
	g.close("}")
	g.line("\n}  // namespace %s", namespace)
	return g.out.String()
}

// declareInArena declares a shared array of a resident kernel's stage.
func (g *generator) declareInArena(name, typ string, bytes int) {
	g.line("auto& %s = sharedAt<%s>(%d);", name, typ, g.arenaUsed)
	g.arenaUsed += intmath.RoundUp(bytes, argsAlignment)
}

// AppendResidentArgs appends to a resident kernel's arguments those of the next launch that it replaces.
func AppendResidentArgs(dst []byte, blocks int, args []byte) []byte {
	return AppendStageArgs(appendPair(dst, uint64(blocks), 0), args)
}
