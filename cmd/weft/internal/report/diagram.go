package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A diagram is a plan laid out in layers from the top down: inputs, kernels by their depth, outputs.
type diagram struct {
	Width, Height int
	Boxes         []*box
	Arrows        []*arrow

	layers [][]*box
	// gaps holds the room in each layer through which a box's arrows pass on their way further down.
	gaps map[*box][]*box
}

type box struct {
	Kind, Title string
	Kernel      int
	Lines       []string
	X, Y, W, H  int
	layer       int
	sources     []*box
}

type arrow struct {
	Note    string
	IsCut   bool
	through []*box // from its source to its target
}

// Sizes in pixels, for the page's monospaced font.
const (
	charWidth, lineHeight = 8, 18
	padding, layerGap     = 12, 30
)

// maxDrawn is the number of kernels past which a picture helps nobody.
const maxDrawn = 100

// draw returns nil for a plan that is too large.
func draw(p Plan) *diagram {
	if len(p.Kernels) > maxDrawn {
		return nil
	}
	d := &diagram{gaps: map[*box][]*box{}}
	inputs, kernels := map[string]*box{}, make([]*box, len(p.Kernels))
	source := func(v Value) *box {
		if v.From != noKernel {
			return kernels[v.From]
		}
		if inputs[v.Name] == nil {
			inputs[v.Name] = d.add(&box{Kind: "input", Title: v.Name})
		}
		return inputs[v.Name]
	}
	for _, k := range p.Kernels {
		b := &box{Kind: "kernel", Title: fmt.Sprint(k.ID, " ", k.Name), Kernel: k.ID, Lines: abridged(k.Steps), layer: 1}
		for _, v := range k.Reads {
			b.layer = max(b.layer, source(v).layer+1)
		}
		kernels[k.ID] = d.add(b)
		for _, v := range k.Reads {
			d.connect(source(v), b, strings.TrimSpace(fmt.Sprint(v, "\n", k.reasonFor(v))))
		}
	}
	last := len(d.layers)
	for _, out := range p.outputs {
		b := d.add(&box{Kind: "output", Title: out.Name, layer: last})
		if out.From != noKernel {
			d.connect(kernels[out.From], b, out.Name)
		}
	}
	d.place()
	return d
}

func abridged(steps []string) []string {
	const most = 12
	if len(steps) <= most {
		return steps
	}
	return append(slices.Clone(steps[:most-1]), fmt.Sprintf("and %d more", len(steps)-most+1))
}

func (d *diagram) add(b *box) *box {
	for len(d.layers) <= b.layer {
		d.layers = append(d.layers, nil)
	}
	d.layers[b.layer] = append(d.layers[b.layer], b)
	if b.Kind == "" {
		return b
	}
	for _, line := range append([]string{b.Title}, b.Lines...) {
		b.W = max(b.W, utf8.RuneCountInString(line)*charWidth+2*padding)
	}
	b.H = (1+len(b.Lines))*lineHeight + padding
	d.Boxes = append(d.Boxes, b)
	return b
}

func (d *diagram) connect(from, to *box, note string) {
	through := []*box{from}
	for i := range to.layer - from.layer - 1 {
		if i == len(d.gaps[from]) {
			d.gaps[from] = append(d.gaps[from], d.add(&box{layer: from.layer + 1 + i, sources: []*box{through[i]}}))
		}
		through = append(through, d.gaps[from][i])
	}
	to.sources = append(to.sources, through[len(through)-1])
	d.Arrows = append(d.Arrows, &arrow{Note: note, IsCut: from.Kind == to.Kind, through: append(through, to)})
}

// Middle returns the x of the box's centre.
func (b *box) Middle() int { return b.X + b.W/2 }

// pull returns the mean x of a box's sources. Ordering a layer by it avoids most crossings.
func (b *box) pull() (x int) {
	for _, source := range b.sources {
		x += source.Middle()
	}
	return x / max(len(b.sources), 1)
}

func (d *diagram) place() {
	for _, layer := range d.layers {
		d.Width = max(d.Width, widthOf(layer))
	}
	for _, layer := range d.layers {
		slices.SortStableFunc(layer, func(a, b *box) int { return a.pull() - b.pull() })
		x, y := (d.Width-widthOf(layer))/2+padding, d.Height+layerGap/2
		for _, b := range layer {
			b.X, b.Y = x, y
			x, d.Height = x+b.W+2*padding, max(d.Height, y+b.H+layerGap/2)
		}
	}
}

// Path returns the arrow's course in SVG: straight down through each layer, and curved between them.
func (a *arrow) Path() string {
	var path strings.Builder
	from := a.through[0]
	fmt.Fprintf(&path, "M%d %d", from.Middle(), from.Y+from.H)
	for _, to := range a.through[1:] {
		top := to.Y - layerGap
		fmt.Fprintf(&path, "V%dC%d %d %d %d %d %d", top, from.Middle(), to.Y-padding, to.Middle(), top, to.Middle(), to.Y)
		from = to
	}
	return path.String()
}

func widthOf(layer []*box) (width int) {
	for _, b := range layer {
		width += b.W + 2*padding
	}
	return width
}
