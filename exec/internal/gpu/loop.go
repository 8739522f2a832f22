package gpu

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// looper lays out the launches of a plan that has loops. Each loop runs in the first of these ways that suits it:
//
//	a resident kernel   loop                          if its body is small
//	a while node        start ─▶ ⟨ body ─▶ end ⟩      if the driver has those
//	the host            the same, but the host waits for each start and end
type looper struct {
	*launcher
	loops  map[*planner.Loop]*loop
	stages []*variant // by kernel: its part in a resident kernel at the present sizes, or nil
	onHost bool       // the driver or the compiler has no while nodes

	pinned   []byte
	control  *cuda.Control
	watch    zeroed
	bindings cuda.TurnBindings
	counting []int
	sequence []driver.Node
	sources  []planner.Step // by node of the sequence: its kernel, or the loop that it starts, ends or runs
}

// loop is one loop of a frame on a GPU.
type loop struct {
	start, end turn
	residents  []*resident
	resident   *resident // the one for the frame's present sizes, if any
}

type turn struct {
	cuda.Turn
	sources map[[2]bool]string
	module  *module
	args    []byte
}

type resident struct {
	*cuda.Resident
	variants []*variant // by stage
	source   string
	module   *module
	args     []byte
}

// newLooper is called inside the context.
func (l *launcher) newLooper() (_ *looper, err error) {
	q := l.queue
	r := &looper{launcher: l, loops: map[*planner.Loop]*loop{}, stages: make([]*variant, len(l.nodes))}
	r.onHost = q.loopWay == devconfig.HostLoops || !q.info.HasWhileNodes()
	r.bindings.Span = func(b *fusion.Buffer) cuda.Span { return spanOf(l.frame, b) }
	for _, planned := range l.frame.Loops {
		r.loops[planned] = r.newLoop(planned)
	}
	if r.pinned, err = q.allocatePinned(int(unsafe.Sizeof(cuda.Control{}))); err != nil {
		return nil, err
	}
	r.control, r.bindings.Control = (*cuda.Control)(unsafe.Pointer(&r.pinned[0])), uint64(driver.Address(r.pinned))
	return r, nil
}

func (r *looper) newLoop(planned *planner.Loop) *loop {
	l := &loop{start: turn{sources: map[[2]bool]string{}}, end: turn{sources: map[[2]bool]string{}}}
	l.start.Turn, l.end.Turn = cuda.TurnsOf(planned)
	if way := r.queue.loopWay; way == devconfig.HostLoops || way == devconfig.GraphLoops {
		return l
	}
	for _, kernel := range cuda.Residents(r.frame.Plan, planned, r.queue.target) {
		own := &resident{Resident: kernel}
		for _, stage := range kernel.Stages {
			own.variants = append(own.variants, &variant{kernel: stage})
		}
		l.residents = append(l.residents, own)
	}
	return l
}

// chooseWays picks the resident kernels for the frame's sizes, and starts to load them.
func (r *looper) chooseWays(wide bool) {
	clear(r.stages)
	for _, l := range r.loops {
		l.resident = nil // also within a loop that becomes resident, where eachLoop does not go
	}
	r.bindings.Wide = wide || r.queue.target.ForcesWide()
	fits := func(k *resident) bool {
		return !wide && k.Fits(r.frame.Size, r.queue.loopWay == devconfig.ResidentLoops)
	}
	r.eachLoop(r.frame.Steps, func(planned *planner.Loop, l *loop) {
		if i := slices.IndexFunc(l.residents, fits); i >= 0 {
			l.resident = l.residents[i]
			for i, k := range planned.Kernels() {
				r.stages[k.ID] = l.resident.variants[i]
			}
		}
	})
}

// eachLoop visits the loops among steps, and then those within each that is not resident.
func (r *looper) eachLoop(steps []planner.Step, visit func(*planner.Loop, *loop)) {
	for _, s := range steps {
		if s.Loop == nil {
			continue
		}
		l := r.loops[s.Loop]
		if visit(s.Loop, l); l.resident == nil {
			r.eachLoop(s.Loop.Body, visit)
		}
	}
}

// load waits for the resident kernels, and for those that start and end the turns of other loops.
func (r *looper) load(ctx context.Context) error {
	err := r.loadFor(ctx, r.onHost)
	if err != nil && ctx.Err() == nil && !r.onHost && r.queue.loopWay != devconfig.GraphLoops {
		if err = r.loadFor(ctx, true); err == nil { // the compiler is older than the driver
			r.onHost = true
		}
	}
	return err
}

func (r *looper) loadFor(ctx context.Context, onHost bool) (err error) {
	var modules []*module
	kernels := r.queue.kernels
	r.eachLoop(r.frame.Steps, func(_ *planner.Loop, l *loop) {
		if k := l.resident; k != nil {
			if k.source == "" {
				k.source = k.Source()
			}
			k.module = kernels.module(cuda.ResidentName, k.source)
			modules = append(modules, k.module)
			return
		}
		for _, t := range []*turn{&l.start, &l.end} {
			t.module = kernels.module(cuda.TurnName, t.source(r.bindings.Wide, !onHost))
			modules = append(modules, t.module)
		}
	})
	for _, m := range modules {
		err = cmp.Or(err, m.wait(ctx))
	}
	return err
}

// source returns the kernel's CUDA, which it keeps for runs of other sizes.
func (t *turn) source(wide, inGraph bool) string {
	key := [2]bool{wide, inGraph}
	if t.sources[key] == "" {
		t.sources[key] = t.Source(wide, inGraph)
	}
	return t.sources[key]
}

// layOut returns all launches in order, once the kernels have been given their memory.
func (r *looper) layOut(lock uint64) (_ []driver.Node, err error) {
	clear(r.pinned)
	r.bindings.Lock = lock
	if r.bindings.Watch, err = r.watch.ready(cuda.WatchBytes, r.queue); err != nil {
		return nil, err
	}
	r.sequence, r.sources = r.sequence[:0], r.sources[:0]
	r.addSteps(r.frame.Steps)
	for i := range r.sequence {
		n := &r.sequence[i]
		if n.After, n.Early = nil, false; i > 0 {
			// A kernel that is launched early would hold its place on the device for as long as a loop runs.
			n.After, n.Early = r.indices(i-1), r.queue.target.LaunchesEarly() && r.sources[i-1].Loop == nil
		}
	}
	return r.sequence, nil
}

// indices returns a slice that holds just i, without allocating in a warm run.
func (r *looper) indices(i int) []int {
	for len(r.counting) <= i {
		r.counting = append(r.counting, len(r.counting))
	}
	return r.counting[i : i+1]
}

func (r *looper) addSteps(steps []planner.Step) {
	for _, s := range steps {
		if s.Loop == nil {
			r.add(s, r.next[s.Kernel.ID].Launch)
			continue
		}
		l, start := r.loops[s.Loop], len(r.sequence)
		r.add(s, r.pack(&l.start))
		r.addSteps(s.Loop.Body)
		r.add(s, r.pack(&l.end))
		r.sequence[start].Body = len(r.sequence) - start - 1
		if l.resident != nil {
			whole := l.resident.join(r.sequence[start:])
			r.sequence, r.sources = r.sequence[:start], r.sources[:start]
			r.add(s, whole)
		}
	}
}

func (r *looper) add(source planner.Step, launch driver.Launch) {
	r.sequence, r.sources = append(r.sequence, driver.Node{Launch: launch}), append(r.sources, source)
}

func (r *looper) pack(t *turn) driver.Launch {
	t.args = t.AppendArgs(t.args[:0], &r.bindings)
	launch := driver.Launch{Args: t.args}
	if launch.Grid, launch.Block = t.Grid(&r.bindings, r.queue.target); t.module != nil { // a resident loop has none
		launch.Function = t.module.function
	}
	return launch
}

// join makes the resident kernel's next launch out of those that it replaces.
func (k *resident) join(nodes []driver.Node) driver.Launch {
	k.args = k.args[:0]
	for _, n := range nodes {
		k.args = cuda.AppendResidentArgs(k.args, n.Grid, n.Args)
	}
	return driver.Launch{Function: k.module.function, Grid: 1, Block: k.Threads, Args: k.args}
}

// needsHost reports whether the host must repeat some of the launches.
func (r *looper) needsHost() bool {
	return r.onHost && slices.ContainsFunc(r.sequence, func(n driver.Node) bool { return n.Body > 0 })
}

// drive makes the launches from first up to end, and waits wherever a loop decides whether to go on.
func (r *looper) drive(ctx context.Context, first, end int, launch func(i int) error) error {
	for i := first; i < end; i += 1 + r.sequence[i].Body {
		r.queue.queued = true
		err, body := r.queue.do(func() error { return launch(i) }), r.sequence[i].Body
		for body > 0 && err == nil {
			if err = cmp.Or(r.queue.Wait(ctx), ctx.Err()); err != nil || !r.control.GoesOn() {
				break
			}
			err = r.drive(ctx, i+1, i+1+body, launch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// launchFromHost runs the sequence with no graph.
func (r *looper) launchFromHost(ctx context.Context) error {
	return r.drive(ctx, 0, len(r.sequence), func(i int) error { return r.queue.driver.Launch(r.sequence[i].Launch, r.queue.stream) })
}

// variants returns those of the resident kernels' stages.
func (r *looper) variants() (all []*variant) {
	for _, l := range r.loops {
		for _, k := range l.residents {
			all = append(all, k.variants...)
		}
	}
	return all
}

// close is called inside the context.
func (r *looper) close() error {
	if r == nil {
		return nil
	}
	r.watch.block.Release()
	return r.queue.driver.FreeHost(r.pinned)
}
