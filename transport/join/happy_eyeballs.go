package join

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

// connectionAttemptDelay is the time between handshakes with successive addresses, as in Happy Eyeballs (RFC 8305).
const connectionAttemptDelay = 250 * time.Millisecond

// resolveAddresses returns every address of hostPort, with IPv4 and IPv6 alternating and IPv4 first.
func resolveAddresses(ctx context.Context, hostPort string) ([]*net.UDPAddr, error) {
	hostName, service, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil || hostName == "" {
		return []*net.UDPAddr{{Port: port}}, err
	}
	ips, err := net.DefaultResolver.LookupIPAddr(ctx, hostName)
	return interleaveFamilies(ips, port), err
}

func interleaveFamilies(ips []net.IPAddr, port int) (addresses []*net.UDPAddr) {
	var ipv4, ipv6 []*net.UDPAddr
	for _, ip := range ips {
		if address := (&net.UDPAddr{IP: ip.IP, Port: port, Zone: ip.Zone}); ip.IP.To4() != nil {
			ipv4 = append(ipv4, address)
		} else {
			ipv6 = append(ipv6, address)
		}
	}
	for i := range max(len(ipv4), len(ipv6)) {
		if i < len(ipv4) {
			addresses = append(addresses, ipv4[i])
		}
		if i < len(ipv6) {
			addresses = append(addresses, ipv6[i])
		}
	}
	return addresses
}

type handshakeResult struct {
	conn *quic.Conn
	err  error
}

// connectToFirstResponder returns the result of the first handshake that a host responds to. Handshakes
// overlap, unless they share s.Socket, which only one of them can read at a time.
func (s *Settings) connectToFirstResponder(ctx context.Context, addresses []*net.UDPAddr) (*quic.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	results, activeCount := make(chan handshakeResult), 0
	defer func() {
		for cancel(); activeCount > 0; activeCount-- {
			if result := <-results; result.err == nil {
				session.CloseWithReason(result.conn, transport.Left, "")
			}
		}
	}()
	var bestErr error
	for len(addresses) > 0 || activeCount > 0 {
		var nextAttempt <-chan time.Time
		if len(addresses) > 0 {
			address := addresses[0]
			addresses, activeCount = addresses[1:], activeCount+1
			go func() { results <- s.performHandshake(ctx, address) }()
			if s.Socket == nil {
				nextAttempt = time.After(connectionAttemptDelay)
			}
		}
		select {
		case <-nextAttempt:
		case result := <-results:
			activeCount--
			if result.err == nil || isHostResponse(result.err) || ctx.Err() != nil {
				return result.conn, result.err
			}
			// A timeout is more informative than a local error, such as an address family that this machine lacks.
			if bestErr == nil || errors.Is(result.err, errNoResponse) {
				bestErr = result.err
			}
		}
	}
	return nil, bestErr
}

var errNoResponse = errors.New("no host answered")

func (s *Settings) performHandshake(ctx context.Context, address *net.UDPAddr) (result handshakeResult) {
	if s.Socket == nil {
		result.conn, result.err = quic.DialAddr(ctx, address.String(), s.newTLSConfig(), session.NewQUICConfig())
	} else {
		result.conn, result.err = quic.Dial(ctx, s.Socket, address, s.newTLSConfig(), session.NewQUICConfig())
	}
	if errors.As(result.err, new(*quic.IdleTimeoutError)) {
		result.err = errNoResponse
	} else if result.err != nil {
		if refusal := session.ReasonFromError(result.err, true); refusal.Reason != transport.LinkLost {
			result.err = refusal
		}
	}
	return result
}

// isHostResponse reports whether a handshake failed because a host refused it or could not be
// verified. Another address of the same host would give the same error.
func isHostResponse(err error) bool {
	transportError, isTransportError := errors.AsType[*quic.TransportError](err)
	return errors.As(err, new(*transport.DisconnectError)) || isTransportError && transportError.ErrorCode.IsCryptoError()
}
