package table

import (
	"cmp"
	"os"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Machine describes the computer on which a table was measured.
type Machine struct {
	CPU       string   `json:"cpu"`
	Features  []string `json:"features"`
	CoreCount int      `json:"cores"`
	OS        string   `json:"os"`
	Arch      string   `json:"arch"`
	Go        string   `json:"go"`
	Emulated  bool     `json:"emulated"`
}

// DetectMachine describes the current computer, from CPUID and the Go runtime.
func DetectMachine() Machine {
	return Machine{
		CPU: cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), cpuid.CPU.VendorString, "unknown "+runtime.GOARCH), Features: cpuid.CPU.FeatureSet(),
		CoreCount: runtime.NumCPU(), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version(), Emulated: isEmulated(),
	}
}

// isEmulated detects Rosetta, x86 emulation in Windows on Arm, and QEMU without hardware virtualisation.
func isEmulated() bool {
	for _, signature := range []string{"VirtualApple", "Virtual CPU @", "TCG"} {
		if strings.Contains(cpuid.CPU.BrandName+cpuid.CPU.HypervisorVendorString, signature) {
			return true
		}
	}
	kernelArch, err := os.ReadFile("/proc/sys/kernel/arch") // Under QEMU's user mode, this is the host's architecture.
	processArch, isKnown := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	return err == nil && isKnown && strings.TrimSpace(string(kernelArch)) != processArch
}
