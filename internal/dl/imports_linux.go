package dl

import (
	"debug/elf"
	"errors"
	"os"
	"slices"
	"structs"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// linkMap is the start of the loader's struct link_map.
type linkMap struct {
	_    structs.HostLayout
	base unsafe.Pointer
	path *byte
}

const linkMapRequest = 2 // RTLD_DI_LINKMAP

var returnZero = sync.OnceValue(func() uintptr { return purego.NewCallback(func() uintptr { return 0 }) })

// Disable makes the library's own calls to a function that it imports do nothing and return 0. It
// rewrites the function's entry in the library's global offset table, so no other code is affected.
func (l *Library) Disable(function string) error {
	dlinfo := l.Optional("dlinfo")
	var loaded *linkMap
	if !dlinfo.Exists() || int32(dlinfo.Call(l.handle, linkMapRequest, uintptr(unsafe.Pointer(&loaded)))) != 0 {
		return errors.New("the loader does not say where the library is")
	}
	file, err := elf.Open(GoString(loaded.path))
	if err != nil {
		return err
	}
	defer file.Close()
	entry, err := tableEntry(file, function)
	if err != nil || entry == 0 {
		return err
	}
	return overwrite(unsafe.Add(loaded.base, entry), returnZero(), isReadOnly(file, entry))
}

// tableEntry returns where the library keeps the address of a function that it imports, or 0.
func tableEntry(file *elf.File, function string) (uint64, error) {
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return 0, err
	}
	// DynamicSymbols leaves out symbol 0.
	symbol := 1 + slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == function })
	for _, name := range []string{".rela.plt", ".rela.dyn"} {
		section := file.Section(name)
		if section == nil || symbol == 0 {
			continue
		}
		relocations, err := section.Data()
		if err != nil {
			return 0, err
		}
		for r := range slices.Chunk(relocations, int(unsafe.Sizeof(elf.Rela64{}))) {
			if int(elf.R_SYM64(file.ByteOrder.Uint64(r[8:]))) == symbol {
				return file.ByteOrder.Uint64(r), nil
			}
		}
	}
	return 0, nil
}

// isReadOnly reports whether the loader protects an address once it has filled in the tables.
func isReadOnly(file *elf.File, address uint64) bool {
	page := uint64(os.Getpagesize())
	return slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_GNU_RELRO && p.Vaddr <= address && address < (p.Vaddr+p.Memsz)/page*page
	})
}

func overwrite(entry unsafe.Pointer, value uintptr, readOnly bool) error {
	size := os.Getpagesize()
	page := unsafe.Slice((*byte)(unsafe.Add(entry, -int(uintptr(entry)%uintptr(size)))), size)
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	*(*uintptr)(entry) = value
	if readOnly {
		return unix.Mprotect(page, unix.PROT_READ)
	}
	return nil
}
