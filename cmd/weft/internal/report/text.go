package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/kernels/cuda"
)

// A table is rows of cells, of which the first row is the heading.
type table [][]string

func (t table) write(out *bufio.Writer) {
	cells := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(cells)
	for i, row := range t {
		if i > 0 {
			fmt.Fprint(cells, "  ")
		}
		fmt.Fprintln(cells, strings.Join(row, "\t"))
	}
	_ = cells.Flush() // The error stays in out.
}

// Bytes returns a size for people to read.
func Bytes(n int64) string { return humanize.IBytes(uint64(n)) }

func boundedBytes(n int64, atMost bool) string {
	if atMost {
		return "up to " + Bytes(n)
	}
	return Bytes(n)
}

// Count returns "1 launch" or "2 launches".
func Count(n int, noun string) string {
	if strings.HasSuffix(noun, "ch") {
		return english.Plural(n, noun, noun+"es")
	}
	return english.Plural(n, noun, "")
}

// Describe returns a device's model and size.
func Describe(d exec.Info) string {
	if d.Arch == 0 {
		return fmt.Sprintf("%s, %s, %s", d.Model, Count(d.Processors, "core"), Bytes(d.Memory))
	}
	return fmt.Sprintf("%s, compute capability %d.%d, %s, %s, %.0f GB/s",
		d.Model, d.Arch/10, d.Arch%10, Count(d.Processors, "multiprocessor"), Bytes(d.Memory), d.Bandwidth/1e9)
}

// String returns the value's name and size.
func (v Value) String() string {
	return fmt.Sprintf("%s (%s)", partName(v.Name, v.Part), boundedBytes(v.Bytes, v.AtMost))
}

func partName(step, part string) string {
	if part == "" {
		return step
	}
	return part + " in " + step
}

// String says what is cut off, and why.
func (c Cut) String() string { return c.origin() + ": " + c.Reason }

func (c Cut) origin() string {
	return fmt.Sprintf("%s from kernel %d", partName(c.Value, c.Part), c.From)
}

// writeCuts writes a line for each reason why k is not one with earlier kernels. The passes of a sort and the like
// give theirs once.
func writeCuts(out io.Writer, k Kernel, earlier []Cut) {
	var reasons []string
	values := map[string][]string{}
	for _, c := range k.Cuts {
		if values[c.Reason] == nil {
			reasons = append(reasons, c.Reason)
		}
		values[c.Reason] = append(values[c.Reason], c.origin())
	}
	for _, reason := range reasons {
		if len(k.Parts) == 0 || !slices.ContainsFunc(earlier, func(c Cut) bool { return c.Reason == reason }) {
			fmt.Fprintf(out, "  cut      %s: %s\n", join(values[reason]), reason)
		}
	}
}

func join[T any](items []T) string {
	words, separator := make([]string, len(items)), ", "
	for i, item := range items {
		if words[i] = fmt.Sprint(item); strings.Contains(words[i], ",") { // a step with several results
			separator = "; "
		}
	}
	return cmp.Or(strings.Join(words, separator), "-")
}

func (p Plan) title() string {
	if p.source.Options.Unfused {
		return "unfused"
	}
	return "fused"
}

// heading names the pipeline and the sizes, with any control character in the name spelt out.
func (e *Explanation) heading() string {
	name := e.Pipeline
	if strings.ContainsFunc(name, unicode.IsControl) {
		name = strconv.Quote(name)
	}
	if len(e.Sizes) == 0 {
		return name
	}
	return fmt.Sprintf("%s, for %v", name, e.Sizes)
}

// beside returns a table with a column of cells for each of the things.
func beside[T any](labels []string, cells func(T) []any, things ...T) table {
	t := make(table, len(labels))
	for i, label := range labels {
		t[i] = []string{label}
	}
	for _, thing := range things {
		for i, cell := range cells(thing) {
			t[i] = append(t[i], fmt.Sprint(cell))
		}
	}
	return t
}

func (e *Explanation) summary(title string) table {
	return beside([]string{title, "launches", "host waits", "streams", "bytes moved"}, func(p Plan) []any {
		return []any{p.title(), p.Launches, p.HostSyncs, p.Streams, boundedBytes(p.Bytes, p.Bounded())}
	}, e.Plan, e.unfused)
}

// WriteText lists each kernel's steps, its traffic and the reasons for its cuts.
func (e *Explanation) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, e.heading())
	e.summary("GPU plan").write(out)
	if e.OneBlock {
		fmt.Fprintln(out, "\nThe data is so small that one block runs these kernels in turn, in one launch.")
	}
	if len(e.Loops) > 0 {
		fmt.Fprintln(out, "\nEach loop counts as one launch, and its bytes as those of one turn.")
	}
	var earlier []Cut
	for _, k := range e.Kernels {
		for _, l := range e.loopsFrom(k) {
			fmt.Fprint(out, "\n", l)
		}
		fmt.Fprintf(out, "\nkernel %d: %s, on stream %d", k.ID, k.Name, k.Stream)
		if k.Loop != "" {
			fmt.Fprint(out, ", in each turn of ", k.Loop)
		}
		if len(k.After) > 0 {
			fmt.Fprint(out, ", after ", join(k.After))
		}
		fmt.Fprintf(out, "\n  steps    %s\n", join(k.Steps))
		if len(k.Parts) > 0 {
			fmt.Fprintf(out, "  does     %s\n", join(k.Parts))
		}
		fmt.Fprintf(out, "  reads    %s\n  writes   %s\n", join(k.Reads), join(k.Writes))
		writeCuts(out, k, earlier)
		earlier = append(earlier, k.Cuts...)
	}
	return out.Flush()
}

// WriteCUDA writes the source of each kernel, in its variant for the explanation's sizes.
func (e *Explanation) WriteCUDA(w io.Writer) error {
	if chain := e.chain(); chain != nil {
		_, err := io.WriteString(w, chain.Source())
		return err
	}
	out, wide := bufio.NewWriter(w), cuda.Wide(e.source.Scalars, e.estimates.size)
	for _, l := range e.Loops {
		if l.kernel != nil {
			fmt.Fprintf(out, "// ==== kernels %s: %s ====\n\n%s\n", join(l.Kernels), cuda.ResidentName, l.kernel.Source())
		}
	}
	for _, k := range e.source.Kernels {
		if e.Kernels[k.ID].resident {
			continue
		}
		class := cuda.BucketOf(k.Program, k.Bounds.Extent(e.estimates.size), wide, target)
		fmt.Fprintf(out, "// ==== kernel %d: %s ====\n\n%s\n", k.ID, k.Name, cuda.Generate(k.Program, class, target).Source)
	}
	return out.Flush()
}

func (p *Profile) heading() string {
	if len(p.Random) == 0 {
		return p.Plan.heading()
	}
	return fmt.Sprintf("%s, with random %s", p.Plan.heading(), join(p.Random))
}

// summaries compares the two runs. Without a GPU, what was only planned stands apart from what was measured.
func (p *Profile) summaries() []table {
	labels := []string{"Measured on " + p.Device, "launches", "host waits", "allocations", "bytes moved", "time", "bandwidth"}
	measured := beside(labels, func(s side) []any {
		return []any{s.Title, s.Launches, s.HostSyncs, s.Allocations, Bytes(s.Bytes), s.Time, s.Rate()}
	}, p.sides()...)
	if p.info.Arch != 0 {
		return []table{measured}
	}
	measured[1][0] = "kernels run"
	return []table{p.Plan.summary("GPU plan, not run here"), slices.Delete(measured, 2, 3)}
}

// verdict says what fusion did to the time.
func (p *Profile) verdict() string {
	device := fmt.Sprintf("%s (%s)", p.Device, Describe(p.info))
	if p.Plan.source.Options.Unfused || p.Time <= 0 {
		return "The times are those of " + device + "."
	}
	return fmt.Sprintf("Fused, it runs %.2f times as fast as unfused on %s.", p.Unfused.Time/p.Time, device)
}

func (s side) kernelTable() table {
	t := table{{"Kernels, " + s.Title, "time", "bytes moved", "bandwidth", "steps"}}
	for _, k := range s.Kernels {
		name := fmt.Sprint(k.ID, " ", k.Name)
		if k.Loop != "" {
			name += fmt.Sprintf(", %s in %s", Count(k.Calls, "call"), k.Loop)
		}
		t = append(t, []string{name, k.Time.String(), Bytes(k.Bytes), k.Rate(), join(k.Steps)})
	}
	return t
}

// WriteText writes the two runs side by side, and then the time of each kernel.
func (p *Profile) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, p.heading())
	for _, summary := range p.summaries() {
		summary.write(out)
	}
	for _, s := range p.sides() {
		s.kernelTable().write(out)
		if len(s.Loops) > 0 {
			s.loopTable().write(out)
		}
	}
	fmt.Fprintf(out, "\n%s\n", p.verdict())
	return out.Flush()
}
