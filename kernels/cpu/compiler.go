package cpu

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// step is one loop over a tile, or one operation on scalars.
type step func(*worker)

// phase is a part of a run, with a list of steps of its own.
type phase int

const (
	binding phase = iota // for scalars that depend on no memory, and so stay the same from turn to turn of a loop
	setup
	eachTile
	finish
	phases
)

// domain names a range of indices that a step runs over. Each Rank and RankInRow adds one, for the positions that it selects.
type domain int

const (
	before domain = iota // a scalar, in the setup phase
	after                // a scalar, in the finish phase
	items
	rows
	segments // of a tile whose rows have offsets
	fixedDomains
)

func (d domain) phase() phase {
	switch d {
	case before:
		return setup
	case after:
		return finish
	default:
		return eachTile
	}
}

// compiler turns a program into steps. An instruction that only gives a value is compiled when
// another first needs it, so what no step reads costs nothing.
type compiler struct {
	*Kernel
	registers

	values    map[*fusion.Instr]reg
	order     []*fusion.Instr // the keys of values, oldest first
	fields    map[*fusion.Instr]tuple
	winners   map[*fusion.Instr]*winners
	ranks     map[*fusion.Instr]domain
	stores    map[*fusion.Instr]*fusion.Instr    // for a value, a Store that it can be computed into
	hoisted   map[*fusion.Instr]*fusion.Instr    // the answers of perSegment
	masked    map[[2]*fusion.Instr]*fusion.Instr // what under has made
	live      map[*fusion.Instr]domain           // the answers of liveDomain
	packs     map[[2]*fusion.Instr]reg           // the answers of packed, by mask and value
	targeted  map[targetsKey]reg                 // the answers of targets
	spreads   map[*fusion.Instr]*fusion.Instr    // for a value of a held row, the same in Items
	quotients []quotient
	buffers   map[*fusion.Buffer]int
	compacted *fusion.Compacted // the one being compiled
}

func newCompiler(p *fusion.Program) *compiler {
	c := &compiler{
		Kernel:   &Kernel{program: p, cost: 1, domains: int(fixedDomains)},
		values:   map[*fusion.Instr]reg{},
		fields:   map[*fusion.Instr]tuple{},
		winners:  map[*fusion.Instr]*winners{},
		ranks:    map[*fusion.Instr]domain{},
		stores:   map[*fusion.Instr]*fusion.Instr{},
		hoisted:  map[*fusion.Instr]*fusion.Instr{},
		masked:   map[[2]*fusion.Instr]*fusion.Instr{},
		live:     map[*fusion.Instr]domain{},
		packs:    map[[2]*fusion.Instr]reg{},
		targeted: map[targetsKey]reg{},
		spreads:  map[*fusion.Instr]*fusion.Instr{},
		buffers:  map[*fusion.Buffer]int{},
	}
	for i, b := range p.Buffers {
		c.buffers[b] = i
	}
	return c
}

func (c *compiler) compile() *Kernel {
	p := c.program
	c.list(p.Uniform)
	c.extent = extentRegisters{len: c.size(p.Len)}
	if r := p.Rows; r != nil {
		c.extent.rows, c.extent.width, c.extent.stride = c.size(r.Count), c.size(r.Width), c.size(r.Stride)
		c.offsets = c.buffers[r.Offsets]
	}
	if p.Holds() {
		c.list(heldInstrs(p))
	} else {
		c.list(p.Items)
		for _, c.compacted = range p.Compacted {
			c.list(c.compacted.Body)
		}
		c.list(p.PerRow)
	}
	c.list(p.Final)
	e := c.extent
	c.fixedSchedule = c.pairs == nil && c.areFixed(tuple{e.len}) && (p.Rows == nil || c.areFixed(tuple{e.rows, e.width, e.stride}))
	c.layout = c.allocate()
	c.tile = tileFor(c.layout.bytesPerPosition)
	return c.Kernel
}

func (c *compiler) size(in *fusion.Instr) reg {
	if in == nil {
		return c.constant(elem.Int(elem.Index, 0))
	}
	return c.value(in)
}

// list compiles those of instrs that have an effect or pass something from tile to tile.
func (c *compiler) list(instrs []*fusion.Instr) {
	c.findStores(instrs)
	for _, in := range instrs {
		switch in.Code {
		case fusion.Rank:
			c.rank(in)
		case fusion.RankInRow:
			c.winners[in] = c.selectWinners(in)
		case fusion.Scan:
			c.fields[in] = c.scan(in)
		case fusion.Reduce:
			c.fields[in] = c.reduce(in)
		case fusion.Count, fusion.RadixRank:
			c.value(in)
		case fusion.AtomicScatter:
			c.scatterByKey(in)
		case fusion.Insert:
			c.insert(in)
		case fusion.Store:
			c.store(in)
		case fusion.Scatter:
			c.scatter(in)
		case fusion.Check:
			c.check(in)
		}
	}
}

// value returns the register that holds in.
func (c *compiler) value(in *fusion.Instr) reg {
	r, ok := c.values[in]
	if !ok {
		r = c.compute(in)
		c.values[in] = r
		c.order = append(c.order, in)
	}
	return r
}

func (c *compiler) compute(in *fusion.Instr) reg {
	if perSegment := c.perSegment(in); perSegment != nil {
		return c.spread(c.ofSegments(perSegment))
	}
	switch in.Code {
	case fusion.Arg:
		return c.arg(in)
	case fusion.Const:
		return c.constant(in.Value)
	case fusion.Capacity:
		return c.bufferCapacity(in)
	case fusion.Position:
		return c.position(in)
	case quotientEnds:
		return c.quotientEnds(in)
	case fusion.Map:
		return c.mapping(in)
	case fusion.Load:
		return c.load(in)
	case fusion.Gather:
		return c.gather(in)
	case fusion.Pairwise:
		return c.pairwise(in)
	case fusion.Search:
		return c.search(in)
	case fusion.ReadText:
		return c.readText(in)
	case fusion.RadixRank:
		return c.radixRank(in)
	case fusion.Round:
		return c.round(in)
	case fusion.Probe:
		return c.probe(in)
	case fusion.MergeText:
		return c.mergeText(in)
	case fusion.RankSort:
		return c.rankSort(in)
	case fusion.Pick:
		return c.pick(in)
	case fusion.SortRow:
		return c.sortRow(in)
	case fusion.RankInRow:
		return c.rankInRow(in)
	case fusion.SelectInRow:
		return c.selectInRow(in)
	case fusion.Rank:
		return c.rankOfEach(in)
	case fusion.Count:
		return c.count(in)
	case fusion.Compact:
		return c.compact(in)
	case fusion.Scan, fusion.Reduce:
		return c.fields[in][0]
	case fusion.Field:
		return c.fields[in.Args[0]][in.Index]
	default:
		panic(fmt.Sprintf("cpu: instruction %d, of code %d, has no value", in.ID, in.Code))
	}
}

func (c *compiler) valuesOf(instrs []*fusion.Instr) tuple {
	regs := make(tuple, len(instrs))
	for i, in := range instrs {
		regs[i] = c.value(in)
	}
	return regs
}

func (c *compiler) addDomain() domain {
	c.domains++
	return domain(c.domains - 1)
}

func (c *compiler) domainOf(in *fusion.Instr) domain {
	if in.Scope >= inQuotients {
		return c.quotients[in.Scope-inQuotients].domain
	}
	switch in.Scope {
	case fusion.InItems:
		return items
	case fusion.InCompacted:
		return c.ranks[c.compacted.Rank]
	case fusion.InPerRow:
		return rows
	case inRows:
		return segments
	case fusion.InFinal:
		return after
	default:
		return before
	}
}

// emit adds a step, which must name every vector register that it reads or writes.
func (c *compiler) emit(d domain, uses tuple, s step) {
	c.steps[d.phase()] = append(c.steps[d.phase()], s)
	if d.phase() == eachTile {
		c.cost += c.touch(uses)
	}
}

// onDemand returns the steps that compile emits, for the next step to perform only in the tiles that
// need them, and the registers that it thereby uses. Later steps cannot count on their values.
func (c *compiler) onDemand(d domain, compile func()) ([]step, tuple) {
	list := &c.steps[d.phase()]
	steps, known, used, cost := len(*list), len(c.order), len(c.uses), c.cost
	compile()
	taken := slices.Clone((*list)[steps:])
	for _, in := range c.order[known:] {
		delete(c.values, in)
	}
	*list, c.order, c.cost = (*list)[:steps], c.order[:known], cost
	return taken, slices.Concat(c.uses[used:]...)
}
