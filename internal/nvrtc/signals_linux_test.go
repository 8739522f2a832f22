package nvrtc

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/testenv"
)

var guarded = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ, syscall.SIGHUP}

// actions returns the kernel's struct sigaction for each guarded signal: its handler, flags and mask.
func actions(t *testing.T) (all [][4]uint64) {
	for _, s := range guarded {
		var action [4]uint64
		_, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(s.(syscall.Signal)), 0, uintptr(unsafe.Pointer(&action)), 8, 0, 0)
		require.Zero(t, errno)
		all = append(all, action)
	}
	return all
}

// NVRTC goes for the signals in the first compile of a process, so the test runs itself in a new one.
func TestSignalsReachTheProgramDuringAndAfterACompile(t *testing.T) {
	testenv.Need(t, testenv.NVRTC, Available())
	if os.Getenv("WEFT_TEST_CHILD") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.timeout=2m", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "WEFT_TEST_CHILD=1")
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	received := make(chan os.Signal, 1)
	signal.Notify(received, guarded...)
	before := actions(t)
	sendEach := func() {
		require.Equal(t, before, actions(t))
		for _, s := range guarded {
			require.NoError(t, syscall.Kill(os.Getpid(), s.(syscall.Signal)))
			require.Equal(t, s, <-received)
		}
	}
	compiled := make(chan error, 1)
	go func() {
		_, err := Compile(kernel, 90)
		compiled <- err
	}()
	for len(compiled) == 0 {
		sendEach()
	}
	assert.NoError(t, <-compiled)
	for range 100 {
		sendEach()
	}
}
