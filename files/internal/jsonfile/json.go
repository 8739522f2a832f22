// Package jsonfile reads and writes JSON files: one value, or an object of named values.
package jsonfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/jsonform"
)

// Open opens the JSON in data. The members of an object are its columns, in order of name.
func Open(data []byte, enc encoding.Encoding) (table.Table, error) {
	data, err := io.ReadAll(table.Text(data, enc))
	if err != nil {
		return table.Table{}, err
	}
	members := []member{{"", data}}
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		err = errors.New("the file is empty")
	case text[0] != '[': // An array is checked as it is decoded.
		if err = json.Unmarshal(text, new(json.RawMessage)); err == nil && text[0] == '{' {
			members, err = membersOf(text)
		}
	}
	if err != nil {
		return table.Table{}, fmt.Errorf("invalid JSON: %w", err)
	}
	var names []string
	for _, m := range members {
		names = append(names, m.name)
	}
	return table.ByColumn(names, func(r table.Request) (host.Array, error) {
		if err := table.CheckText(members[r.Column].value, enc); err != nil {
			return host.Array{}, err
		}
		return jsonform.Decode(members[r.Column].value, r.As)
	}), nil
}

type member struct {
	name  string
	value json.RawMessage
}

// membersOf lists the members of a valid object. A map would silently keep only the last of a repeated name.
func membersOf(object []byte) (members []member, err error) {
	tokens := json.NewDecoder(bytes.NewReader(object))
	for _, err = tokens.Token(); err == nil && tokens.More(); {
		var name json.Token
		var value json.RawMessage
		if name, err = tokens.Token(); err == nil {
			err = tokens.Decode(&value)
		}
		members = append(members, member{fmt.Sprint(name), value})
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.name, b.name) })
	return members, err
}

// Write writes one line: an object from names to values or, for one nameless column, its value.
func Write(w io.Writer, columns []table.Column) error {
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
