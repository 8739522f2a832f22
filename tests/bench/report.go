package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
)

// outcome is all the times of one case.
type outcome struct {
	workload *workload
	size     size
	times    map[string]float64
}

// statedOnH100 are moderngpu's times, which this benchmark does not measure.
var statedOnH100 = []row{
	{"segment_sum", "2^26_even", "moderngpu (stated)", 216},
	{"segment_sum", "2^26_skewed", "moderngpu (stated)", 205},
	{"ragged_take", "2^16_even", "moderngpu (stated)", 22},
	{"ragged_take", "2^26_even", "moderngpu (stated)", 545},
}

// report is the outcomes of the cases that have a time for Weft.
type report struct {
	device   string
	outcomes []*outcome
}

func readReport(files []string) (*report, error) {
	var r report
	var rows []row
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			line = strings.TrimSpace(line)
			if device, ok := strings.CutPrefix(line, devicePrefix); ok {
				if r.device != "" && r.device != device {
					return nil, fmt.Errorf("%s: rows from both %s and %s", file, r.device, device)
				}
				r.device = device
			} else if line != "" && line[0] != '#' {
				parsed, err := parseRow(line)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", file, err)
				}
				rows = append(rows, parsed)
			}
		}
	}
	if strings.Contains(r.device, "H100") {
		rows = append(rows, statedOnH100...)
	}
	return &r, r.group(rows)
}

// group sorts rows into outcomes. What was timed more than once gets the median.
func (r *report) group(rows []row) error {
	all := workloads()
	byWorkload, repeats := make([][]*outcome, len(all)), map[[3]string][]float64{}
	for _, measured := range rows {
		w := slices.IndexFunc(all, func(w *workload) bool { return w.name == measured.workload })
		if w < 0 {
			return fmt.Errorf("no workload is named %q", measured.workload)
		}
		s, err := parseSize(measured.size)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(byWorkload[w], func(o *outcome) bool { return o.size.name == s.name })
		if i < 0 {
			i = len(byWorkload[w])
			byWorkload[w] = append(byWorkload[w], &outcome{all[w], s, map[string]float64{}})
		}
		key := [...]string{measured.workload, s.name, measured.who}
		repeats[key] = append(repeats[key], measured.microseconds)
		byWorkload[w][i].times[measured.who] = middle(repeats[key])
	}
	r.outcomes = slices.DeleteFunc(slices.Concat(byWorkload...), func(o *outcome) bool { return o.times[weft] == 0 })
	if len(r.outcomes) == 0 {
		return errors.New("no row has a time for weft")
	}
	return nil
}

// middle returns the median of times, which it sorts.
func middle[T ~int64 | ~float64](times []T) T {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

func isReplayed(who string) bool { return strings.HasSuffix(who, "_graph") }

func isPeer(who string) bool { return !slices.Contains(own, who) }

// isUsual reports whether who is a peer as it is normally called.
func isUsual(who string) bool { return isPeer(who) && !isReplayed(who) }

// best returns the fastest of those that count, or "".
func (o *outcome) best(counts func(who string) bool) string {
	whom := slices.DeleteFunc(slices.Sorted(maps.Keys(o.times)), func(who string) bool { return !counts(who) })
	if len(whom) == 0 {
		return ""
	}
	return slices.MinFunc(whom, func(a, b string) int { return cmp.Compare(o.times[a], o.times[b]) })
}

// over returns Weft's time over who's, or NaN if who has none.
func (o *outcome) over(who string) float64 {
	if time, ok := o.times[who]; ok {
		return o.times[weft] / time
	}
	return math.NaN()
}

// speedup is Weft's speed over the best peer's as it is normally called, or NaN.
func (o *outcome) speedup() float64 { return 1 / o.over(o.best(isUsual)) }

func (o *outcome) isSort() bool { return strings.HasPrefix(o.workload.name, "sort_") }

// onCPU reports whether the case is one to which the CPU's targets apply.
func (o *outcome) onCPU() bool {
	return o.size.count() >= 1<<16 && o.times[loop]+o.times["numpy"]+o.times["polars"] > 0
}

// target is a speed that each case of some kind must reach.
type target struct {
	name, rule string
	// excess is Weft's time over the time allowed, or NaN where the target does not apply.
	excess func(*outcome) float64
}

func only(applies bool, excess float64) float64 {
	if !applies {
		return math.NaN()
	}
	return excess
}

// rivalsOnGPU reports whether the case has a peer on a GPU, and is not a sort.
func (o *outcome) rivalsOnGPU() bool {
	return !o.isSort() && o.workload.family != queries && o.best(func(who string) bool { return isPeer(who) && !slices.Contains(cpuPeers, who) }) != ""
}

// surveyLimit is how many times the floor a case of the survey may take.
const surveyLimit = 2

var targets = []target{{
	"never slower", "at most 5% behind any peer, even one replayed from a graph",
	func(o *outcome) float64 { return only(o.rivalsOnGPU(), o.over(o.best(isPeer))/1.05) },
}, {
	"twice or floor", "half the best peer's time as it is normally called, or 1.15 times the floor",
	func(o *outcome) float64 {
		allowed := max(o.times[o.best(isUsual)]/2, 1.15*o.times[floor])
		return only(o.rivalsOnGPU(), o.times[weft]/allowed)
	},
}, {
	"sort", "at most 1.15 times CUB's time",
	func(o *outcome) float64 { return only(o.isSort(), o.over("cub")/1.15) },
}, {
	"fusion pays", "at most 3% slower fused than unfused",
	func(o *outcome) float64 { return o.over(unfused) / 1.03 },
}, {
	"survey", "at most twice the floor",
	func(o *outcome) float64 { return only(o.workload.family == survey, o.over(floor)/surveyLimit) },
}, {
	"TPC-H floor", "at most three times the floor",
	func(o *outcome) float64 { return only(o.workload.family == queries, o.over(floor)/3) },
}, {
	"DuckDB", "no slower than DuckDB",
	func(o *outcome) float64 { return o.over(duckDB) },
}, {
	"plain loop", "from 2^16 elements up, no slower than the plain Go loop",
	func(o *outcome) float64 { return only(o.onCPU(), o.over(loop)) },
}}

// average is a target for the geometric mean of the speedups of some cases: it must reach 2.
type average struct {
	name, over string
	counts     func(*outcome) bool
}

var averages = []average{
	{"pipelines", "the pipelines", func(o *outcome) bool { return o.rivalsOnGPU() && o.workload.family == pipelines }},
	{"jobs", "the jobs", func(o *outcome) bool { return o.rivalsOnGPU() && o.workload.family == jobs }},
	{"CPU", "the cases from 2^16 elements up", (*outcome).onCPU},
}

// tally returns to how many cases the target applies, and in how many it holds.
func (r *report) tally(t target) (applies, holds int) {
	for _, o := range r.outcomes {
		if excess := t.excess(o); !math.IsNaN(excess) {
			applies++
			if excess <= 1 {
				holds++
			}
		}
	}
	return applies, holds
}

// mean returns the geometric mean, which is NaN if no case counts.
func (r *report) mean(a average) float64 {
	var logs, n float64
	for _, o := range r.outcomes {
		if speedup := o.speedup(); a.counts(o) && !math.IsNaN(speedup) {
			logs, n = logs+math.Log(speedup), n+1
		}
	}
	return math.Exp(logs / n)
}
