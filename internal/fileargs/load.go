package fileargs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/jsonform"
	"github.com/weft/weft/pipeline"
)

// Data holds the values of inputs, which may lie in mapped files until Close.
type Data struct {
	Arrays map[string]host.Array

	inputs   []pipeline.Input
	options  files.Options
	open     []*files.File
	searched []*files.File // those that were given for no input in particular
	unread   []*table
	part     part
}

// Load reads the inputs that the sources name, as [Open] and [Data.ReadAll] do.
func Load(sources []Source, inputs []pipeline.Input, options files.Options) (*Data, error) {
	d, err := Open(sources, inputs, options)
	if err != nil {
		return nil, err
	}
	if err := d.ReadAll(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Open opens the files of the sources and matches their columns with the inputs, but reads no rows. A source that names its
// input takes precedence over one that only has a column of that name. Several for the same inputs are one table.
func Open(sources []Source, inputs []pipeline.Input, options files.Options) (*Data, error) {
	d := &Data{Arrays: map[string]host.Array{}, inputs: inputs, options: options}
	if err := d.match(sources); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close releases the files. The arrays must not be used afterwards.
func (d *Data) Close() (err error) {
	for _, file := range d.open {
		err = errors.Join(err, file.Close())
	}
	return err
}

// Complete returns an error if an input has no data, with the reason why each searched file gave it none.
func (d *Data) Complete() error {
	for _, input := range d.inputs {
		_, ok := d.Arrays[input.Name]
		if ok || slices.ContainsFunc(d.unread, func(t *table) bool { return slices.Contains(t.names, input.Name) }) {
			continue
		}
		err := fmt.Errorf("input %s has no data: pass --in %[1]s=FILE", input.Name)
		for _, file := range d.searched {
			_, missing := file.Read(requestFor(input, ""))
			err = errors.Join(err, missing)
		}
		return err
	}
	return nil
}

// A match is a file that holds rows of an input.
type match struct {
	file    *files.File
	request files.Request
	peers   []string // the inputs that the same source gives
}

func (d *Data) match(sources []Source) error {
	opened, matches := map[string]*files.File{}, map[string][]match{}
	for _, s := range sources {
		inputs, err := d.inputsFor(s, sources)
		if err != nil {
			return err
		}
		if s.Path == "" {
			if err := d.decode(inputs[0], s.Text); err != nil {
				return err
			}
			d.part.add(s, nil, inputs)
			continue
		}
		if opened[s.Path] == nil {
			if opened[s.Path], err = files.Open(s.Path, d.options); err != nil {
				return err
			}
			d.open = append(d.open, opened[s.Path])
		}
		file := opened[s.Path]
		if s.Input == "" {
			if inputs, err = d.search(file, inputs); err != nil {
				return err
			}
		}
		d.part.add(s, file, inputs)
		for _, input := range inputs {
			matches[input.Name] = append(matches[input.Name], match{file, s.request(file, input), namesOf(inputs)})
		}
	}
	for _, input := range d.inputs {
		if err := d.addToTable(input, matches[input.Name]); err != nil {
			return err
		}
	}
	return nil
}

func namesOf(inputs []pipeline.Input) (names []string) {
	for _, input := range inputs {
		names = append(names, input.Name)
	}
	return names
}

// declared returns the inputs that a source can give: all but those that mark the nulls of another.
func (d *Data) declared() []pipeline.Input {
	return slices.DeleteFunc(slices.Clone(d.inputs), func(input pipeline.Input) bool { return input.NullsOf != "" })
}

// inputsFor returns the input that s names, or else all that no source names.
func (d *Data) inputsFor(s Source, sources []Source) ([]pipeline.Input, error) {
	inputs := slices.DeleteFunc(d.declared(), func(input pipeline.Input) bool {
		if s.Input != "" {
			return input.Name != s.Input
		}
		return slices.ContainsFunc(sources, func(other Source) bool { return other.Input == input.Name })
	})
	if s.Input != "" && len(inputs) == 0 {
		return nil, UnknownName("input", s.Input, namesOf(d.declared()))
	}
	return inputs, nil
}

// decode reads an input that is given as JSON.
func (d *Data) decode(input pipeline.Input, text string) error {
	if _, ok := d.Arrays[input.Name]; ok {
		return givenTwice(input.Name)
	}
	names, requests := d.requestsFor(input, requestFor(input, ""))
	for i, r := range requests {
		as := convert.Type{Elem: r.Elem, Shape: r.Shape, Depth: r.Depth, Fill: r.Fill, Unit: r.Unit, Order: d.options.DateOrder, Missing: r.Missing}
		a, err := jsonform.Decode([]byte(text), as)
		if err != nil {
			return fmt.Errorf("input %s: %w", input.Name, err)
		}
		d.Arrays[names[i]] = a
	}
	return nil
}

func givenTwice(input string) error {
	return fmt.Errorf("input %s is given twice, and not by files with the same columns: choose one with --in %[1]s=FILE", input)
}

// search returns those of the inputs that have a column in a file that was given for none in particular.
// It must have a column for some input.
func (d *Data) search(file *files.File, inputs []pipeline.Input) ([]pipeline.Input, error) {
	d.searched = append(d.searched, file)
	var requests []files.Request
	for _, input := range d.declared() {
		requests = append(requests, requestFor(input, ""))
	}
	if slices.ContainsFunc(requests, file.Has) {
		return slices.DeleteFunc(inputs, func(input pipeline.Input) bool { return !file.Has(requestFor(input, "")) }), nil
	}
	if len(requests) == 0 {
		return nil, errors.New("the pipeline has no inputs, so it takes no --in")
	}
	_, err := file.Read(requests...)
	if slices.Equal(file.Columns(), []string{""}) {
		return nil, fmt.Errorf("%w\nsay which input it is: --in NAME=FILE", err)
	}
	return nil, err
}
