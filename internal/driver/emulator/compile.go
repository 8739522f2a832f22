package emulator

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/singleflight"

	"github.com/weft/weft/internal/driver"
)

//go:embed cpp
var cpp embed.FS

var (
	// The files of each library, in the order in which they are joined into one source.
	kernelPrelude = join("abi.h", "device.h", "arithmetic.h")
	runtimeSource = join("abi.h", "failure.h", "fiber.h", "block.h", "grid.h")

	commonFlags = []string{"-std=c++17", "-shared", "-fPIC", "-pipe", "-w", "-fno-exceptions", "-fno-rtti", "-fcf-protection=none"}

	// Most kernels run once on little data, so the time to compile them counts for more than their
	// speed. Their undefined symbols are found in the runtime and the libraries that it loads.
	kernelFlags = []string{
		"-O0", "-ffp-contract=off", "-fwrapv", "-fsigned-char", "-fsanitize=alignment,bounds-strict",
		"-fvisibility=hidden", "-fno-gnu-unique", "-fno-asynchronous-unwind-tables", "-fno-stack-protector",
		"-nostdlib", "-s", "-lgcc",
	}
	// A fortified longjmp refuses to leave a fiber's stack.
	runtimeFlags = []string{"-O2", "-U_FORTIFY_SOURCE", "-fno-semantic-interposition", "-Wl,--no-as-needed", "-lm", "-lrt"}

	kernelName = regexp.MustCompile(`__global__\s+void\s+(?:__cluster_dims__\((\w+)[^)]*\)\s+)?(?:__launch_bounds__\([^{]*?\)\s+)?(\w+)\s*\(`)

	builds singleflight.Group
)

// Compile is the [driver.Compiler] for an emulated device. It keeps its results in the user's cache
// folder. A failed launch names lines of source as "kernel.cu".
func Compile(source string, _ int) ([]byte, error) {
	var unit strings.Builder
	fmt.Fprintf(&unit, "%s#line 1 \"kernel.cu\"\n%s\n", kernelPrelude, source)
	unit.WriteString("namespace weft {}\nusing namespace weft;\n") // where generated kernels are
	for _, match := range kernelName.FindAllStringSubmatch(source, -1) {
		fmt.Fprintf(&unit, "EMULATOR_EXPORT(%s, %s)\n", match[2], cmp.Or(match[1], "1"))
	}
	path, err := build(unit.String(), kernelFlags)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// Edited returns a compiler that passes each source through edit first, so that a test can plant a
// bug in a generated kernel.
func Edited(edit func(source string) string) driver.Compiler {
	return func(source string, arch int) ([]byte, error) { return Compile(edit(source), arch) }
}

// join returns the named files of cpp as one source.
func join(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := cpp.ReadFile("cpp/" + name)
		if err != nil {
			panic(err)
		}
		fmt.Fprintf(&all, "#line 1 %q\n%s", name, text)
	}
	return all.String()
}

// build returns the path of the shared library made from source, compiling it unless it is cached.
func build(source string, flags []string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("emulator: %w", err)
	}
	flags = slices.Concat(commonFlags, flags)
	key := sha256.Sum256(fmt.Append(nil, runtime.GOARCH, flags, source))
	path := filepath.Join(cache, "weft", "emulator", fmt.Sprintf("%x.so", key[:16]))
	_, err, _ = builds.Do(path, func() (any, error) {
		if _, err := os.Stat(path); err == nil {
			return nil, nil
		}
		return nil, runCompiler(source, flags, path)
	})
	return path, err
}

// runCompiler makes the library appear at path whole, since other processes share the cache.
func runCompiler(source string, flags []string, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("emulator: %w", err)
	}
	partial := fmt.Sprintf("%s.%d", path, os.Getpid())
	cmd := exec.Command("g++", slices.Concat([]string{"-x", "c++", "-", "-o", partial}, flags)...)
	cmd.Stdin = strings.NewReader(source)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("emulator: g++: %w\n%s", err, output)
	}
	return os.Rename(partial, path)
}
