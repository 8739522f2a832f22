package npyfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

type npz struct{ archive *zip.Reader }

// OpenArchive opens a .npz file.
func OpenArchive(data []byte) (table.Table, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return table.Table{}, err
	}
	var names []string
	for _, entry := range archive.File {
		if name, ok := strings.CutSuffix(entry.Name, ".npy"); ok && !strings.Contains(name, offsetsSuffix) {
			names = append(names, strings.TrimSuffix(name, valuesSuffix))
		}
	}
	return table.ByColumn(names, func(r table.Request) (host.Array, error) {
		return npz{archive}.read(names[r.Column], r.As)
	}), nil
}

func (z npz) read(name string, t convert.Type) (host.Array, error) {
	data, err := z.entry(name)
	if errors.Is(err, fs.ErrNotExist) {
		return z.readList(name, t)
	}
	if err != nil {
		return host.Array{}, err
	}
	return readNPY(data, t)
}

// entry returns the bytes of a .npy in the archive. It allocates as bytes arrive, and does not trust
// the size that the archive claims.
func (z npz) entry(name string) ([]byte, error) {
	r, err := z.archive.Open(name + ".npy")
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
	values, unit, err := decodeNPY(data)
	if err != nil {
		return host.Array{}, err
	}
	list := host.Array{Values: values.Values}
	for level := 0; ; level++ {
		data, err := z.entry(offsetsName(name, level))
		if errors.Is(err, fs.ErrNotExist) && level > 0 {
			break
		}
		if err != nil {
			return host.Array{}, err
		}
		offsets, err := readNPY(data, convert.Type{Elem: elem.I64, Shape: []int{0}})
		if err != nil {
			return host.Array{}, fmt.Errorf("%s: %w", offsetsName(name, level), err)
		}
		list.Offsets = append(list.Offsets, offsets.Values)
	}
	if err := convert.Check(list); err != nil {
		return host.Array{}, err
	}
	return unit.convert(list, t)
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
			if err := encodeNPY(entry, part.Array.Values, part.Array.Shape); err != nil {
				return table.InColumn(c.Name, err)
			}
		}
	}
	return archive.Close()
}

// flatParts returns the arrays that stand for c in an archive.
func flatParts(c table.Column) []table.Column {
	if len(c.Array.Offsets) == 0 {
		return []table.Column{c}
	}
	parts := []table.Column{flatColumn(c.Name+valuesSuffix, c.Array.Values)}
	for level, offsets := range c.Array.Offsets {
		parts = append(parts, flatColumn(offsetsName(c.Name, level), offsets))
	}
	return parts
}

func flatColumn(name string, v host.Vector) table.Column {
	return table.Column{Name: name, Array: host.Array{Values: v, Shape: []int{v.Len()}}}
}
