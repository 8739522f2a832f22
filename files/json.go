package files

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/jsonform"
)

// openJSON opens one value, or an object of named values.
func openJSON(data []byte, _ CSVOptions) (table, error) {
	data, err := io.ReadAll(asText(data))
	if err != nil {
		return table{}, err
	}
	values := map[string]json.RawMessage{"": data}
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		err = errors.New("the file is empty")
	case text[0] == '{':
		clear(values)
		err = json.Unmarshal(text, &values)
	case text[0] != '[': // An array is checked as it is decoded.
		err = json.Unmarshal(text, new(json.RawMessage))
	}
	if err != nil {
		return table{}, fmt.Errorf("invalid JSON: %w", err)
	}
	names := slices.Sorted(maps.Keys(values))
	return byColumn(names, func(r request) (host.Array, error) {
		return jsonform.Decode(values[names[r.column]], r.as)
	}), nil
}

// WriteJSON writes one line: an object from names to values or, for one nameless column, its value.
func WriteJSON(w io.Writer, columns []Column) error {
	out := bufio.NewWriter(w) // It keeps the first error for Flush.
	if len(columns) == 1 && columns[0].Name == "" {
		jsonform.WriteRow(out, columns[0].Array, 0, 0)
		fmt.Fprintln(out)
		return out.Flush()
	}
	fmt.Fprint(out, "{")
	for i, c := range columns {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		name, err := json.Marshal(c.Name)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s:", name)
		jsonform.WriteRow(out, c.Array, 0, 0)
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}
