package join

import (
	"context"
	"net"
)

// DialIPs is Dial for a host name that resolves to ips.
func DialIPs(ctx context.Context, settings Settings, ips []net.IPAddr, port int) (*Conn, error) {
	return settings.dialAddresses(ctx, interleaveFamilies(ips, port))
}
