package fileargs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/pipeline"
)

// CutAssignment splits NAME=VALUE.
func CutAssignment(text string) (name, value string, err error) {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return "", "", errors.New("write NAME=VALUE")
	}
	return strings.TrimSpace(name), strings.TrimSpace(value), nil
}

// Params holds the values of parameters, by name.
type Params map[string]elem.Scalar

// ParseParams returns the value of each parameter that has a default, or a setting of the form NAME=VALUE.
func ParseParams(settings []string, params []pipeline.Param) (Params, error) {
	values := Params{}
	var names []string
	for _, param := range params {
		if names = append(names, param.Name); param.Default != nil {
			values[param.Name] = *param.Default
		}
	}
	for _, setting := range settings {
		name, text, err := CutAssignment(setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		at := slices.Index(names, name)
		if at < 0 {
			return nil, UnknownName("parameter", name, names)
		}
		if values[name], err = convert.Parse(text, params[at].Type); err != nil {
			return nil, fmt.Errorf("parameter %s: %w", name, err)
		}
	}
	return values, nil
}

// Complete returns an error if one of params has no value.
func (p Params) Complete(params []pipeline.Param) error {
	for _, param := range params {
		if _, ok := p[param.Name]; !ok {
			return fmt.Errorf("parameter %s has no value: pass --set %[1]s=VALUE", param.Name)
		}
	}
	return nil
}

// Bindings returns the parameters, and the inputs that have been read into d.Arrays.
func (d *Data) Bindings(params Params) (bindings []exec.Binding) {
	for _, input := range d.inputs {
		if a, isRead := d.Arrays[input.Name]; isRead {
			bindings = append(bindings, exec.BindArray(input.Name, a))
		}
	}
	for name, value := range params {
		bindings = append(bindings, exec.BindArray(name, host.ScalarOf(value)))
	}
	return bindings
}
