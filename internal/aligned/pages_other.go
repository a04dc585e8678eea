//go:build !linux

package aligned

func adviseHugePages([]byte) {}
