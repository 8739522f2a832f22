package npyfile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// An archive holds a list x as the arrays x.values, x.offsets0 (the outermost level), x.offsets1 and
// so on.
const valuesSuffix, offsetsSuffix = ".values", ".offsets"

func offsetsName(list string, level int) string { return fmt.Sprint(list, offsetsSuffix, level) }

var listPart = regexp.MustCompile(`^(.*)(\.values|\.offsets\d+)$`)

// npz has the arrays of an archive, by name.
type npz struct{ entries map[string]*zip.File }

func (z npz) isList(name string) bool {
	return z.entries[name+valuesSuffix] != nil && z.entries[offsetsName(name, 0)] != nil
}

// OpenArchive opens a .npz file.
func OpenArchive(data []byte) (table.Table, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return table.Table{}, err
	}
	z := npz{map[string]*zip.File{}}
	for _, entry := range archive.File {
		if name, ok := strings.CutSuffix(entry.Name, ".npy"); ok {
			z.entries[name] = entry
		}
	}
	var names []string
	for _, entry := range archive.File {
		name, isArray := strings.CutSuffix(entry.Name, ".npy")
		switch part := listPart.FindStringSubmatch(name); {
		case !isArray:
		case part == nil || !z.isList(part[1]):
			names = append(names, name)
		case part[2] == valuesSuffix:
			names = append(names, part[1])
		}
	}
	return table.ByColumn(names, func(r table.Request) (host.Array, error) {
		return z.read(names[r.Column], r.As)
	}), nil
}

func (z npz) read(name string, t convert.Type) (host.Array, error) {
	if z.isList(name) {
		return z.readList(name, t)
	}
	data, err := z.entry(name)
	if err != nil {
		return host.Array{}, err
	}
	return readNPY(data, t)
}

// entry returns the bytes of a .npy in the archive. It allocates as bytes arrive, and does not trust
// the size that the archive claims.
func (z npz) entry(name string) ([]byte, error) {
	r, err := z.entries[name].Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func (z npz) readList(name string, t convert.Type) (host.Array, error) {
	data, err := z.entry(name + valuesSuffix)
	if err != nil {
		return host.Array{}, err
	}
	list, err := decodeNPY(data)
	if err != nil {
		return host.Array{}, err
	}
	if len(list.Shape) == 1 {
		list.Shape = nil
	}
	for level := 0; z.entries[offsetsName(name, level)] != nil; level++ {
		data, err := z.entry(offsetsName(name, level))
		if err != nil {
			return host.Array{}, err
		}
		offsets, err := readNPY(data, convert.Type{Elem: elem.I64, Shape: []int{0}})
		if err != nil {
			return host.Array{}, fmt.Errorf("%s: %w", offsetsName(name, level), err)
		}
		list.Offsets, list.Nulls = slices.Insert(list.Offsets, level, offsets.Values), slices.Insert(list.Nulls, 0, nil)
	}
	if err := convert.Check(list.Array); err != nil {
		return host.Array{}, err
	}
	return list.To(t)
}

// WriteArchive writes a .npz file, uncompressed.
func WriteArchive(w io.Writer, columns []table.Column) error {
	archive := zip.NewWriter(w)
	for _, c := range columns {
		for _, part := range flatParts(c) {
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: part.Name + ".npy", Method: zip.Store})
			if err != nil {
				return err
			}
			if err := encodeNPY(entry, part.Array); err != nil {
				return table.InColumn(c.Name, err)
			}
		}
	}
	return archive.Close()
}

// flatParts returns the arrays that stand for c in an archive.
func flatParts(c table.Column) []table.Column {
	depth, values := listDepth(c.Array), c.Array
	if depth == 0 {
		return []table.Column{c}
	}
	if values.Offsets = values.Offsets[depth:]; convert.Axes(values) == 0 {
		values = vector(values.Values)
	}
	parts := []table.Column{{Name: c.Name + valuesSuffix, Array: values}}
	for level, offsets := range c.Array.Offsets[:depth] {
		parts = append(parts, table.Column{Name: offsetsName(c.Name, level), Array: vector(offsets)})
	}
	return parts
}

func vector(v host.Vector) host.Array { return host.Array{Values: v, Shape: []int{v.Len()}} }
