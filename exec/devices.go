package exec

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/exec/internal/chunks"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/driver"
)

// openAll opens every GPU, or the CPU if "auto" would.
func openAll(config devconfig.Config) (*Device, error) {
	first := openAuto(config)
	if first.fallback != nil {
		return first, nil
	}
	gpus, err := driver.Devices()
	if err != nil {
		return nil, errors.Join(public(err), first.Close())
	}
	for _, gpu := range gpus[1:] {
		other, err := openGPU(gpu.Ordinal, config)
		if err != nil {
			return nil, errors.Join(err, first.Close())
		}
		first.others = append(first.others, other)
	}
	return first, nil
}

// openList opens each device of a list such as "cuda:0,cuda:1".
func openList(list string, options []Option) (first *Device, _ error) {
	names := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	if slices.Contains(names, "all") || slices.Contains(names, "auto") {
		return nil, fail.Invalid("the list of devices %q may hold only cpu, cuda and cuda:N", list)
	}
	for _, name := range names {
		d, err := Open(name, options...)
		switch {
		case err != nil && first != nil:
			return nil, errors.Join(err, first.Close())
		case err != nil:
			return nil, err
		case first == nil:
			first = d
		default:
			first.others = append(first.others, d)
		}
	}
	return first, nil
}

// Count returns the number of devices that d was opened with.
func (d *Device) Count() int { return 1 + len(d.others) }

// sharesOut reports whether a run on the bindings is one for several devices.
func (p *Program) sharesOut(bindings []Binding) bool {
	return len(p.others) > 0 && chunks.AreOnHost(innerBindings(bindings))
}

// runShared runs in chunks on all the devices, or whole on the first if the program cannot be cut.
func (p *Program) runShared(ctx context.Context, bindings []Binding) (*Result, error) {
	result, err := p.RunInChunks(ctx, Chunks{}, bindings...)
	if _, refused := errors.AsType[*ChunkError](err); refused {
		return p.runOnFirst(ctx, bindings)
	}
	return result, err
}

// programs returns what p is on each device.
func (p *Program) programs() []*run.Program { return append([]*run.Program{p.inner}, p.others...) }
