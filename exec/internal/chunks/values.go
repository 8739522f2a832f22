package chunks

import (
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/elem"
)

// values holds, by name, what a plan's programs can take as inputs.
type values map[string]run.Binding

func valuesOf(bindings []run.Binding) values {
	v := values{}
	for _, b := range bindings {
		v[b.Port.Name] = b
	}
	return v
}

// outputsOf returns the outputs of a result, which must stay open while they are in use.
func outputsOf(r *run.Result) values {
	v := values{}
	for _, name := range r.Names() {
		v[name] = run.Binding{Kind: run.FromResult, Result: r, Output: run.Ref{Name: name}}
	}
	return v
}

func (v values) only(names []string) values { return only(v, names) }

// piece copies to Go's memory those of the named arrays and outputs that v has.
func (v values) piece(names []string) (_ Piece, err error) {
	arrays := Piece{}
	for name, b := range v.only(names) {
		if arrays[name] = b.Array; b.Kind != run.FromResult {
			continue
		}
		if arrays[name], err = b.Result.Array(b.Output); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

// renamed returns v under other names.
func (v values) renamed(rename func(string) string) values {
	others := values{}
	for name, b := range v {
		others[rename(name)] = b
	}
	return others
}

// bind gives each input of p the value of its name, from the first of the sources that has one.
func bind(p *run.Program, sources ...values) (bindings []run.Binding) {
	for _, in := range p.Module.Inputs {
		for _, source := range sources {
			b, ok := source[in.Name]
			if !ok {
				continue
			}
			// The host's memory holds an Index as an I64.
			if v := b.Array.Values; in.Values.Type == elem.Index && v.Type == elem.I64 && v.Len() == 1 {
				b = run.Binding{Kind: run.FromScalar, Scalar: elem.Int(elem.Index, v.At(0).Int())}
			}
			b.Port = run.Ref{Name: in.Name}
			bindings = append(bindings, b)
			break
		}
	}
	return bindings
}

// inputsOf returns the names of the inputs of p.
func inputsOf(p *run.Program) (names []string) {
	for _, in := range p.Module.Inputs {
		names = append(names, in.Name)
	}
	return names
}
