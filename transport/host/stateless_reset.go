package host

import (
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/x509"
	"net"
	"os"

	"github.com/quic-go/quic-go"

	"github.com/slipstream/slipstream/transport/token"
)

// deriveStatelessResetKey returns a key that is the same after a restart, so that the new process
// can tell the old one's clients at once that their connections are gone. It depends on the machine's
// name and on address, because hosts that shared it could be made to reset each other's connections
// (RFC 9000, section 21.11).
func deriveStatelessResetKey(key *token.Key, address net.Addr) (*quic.StatelessResetKey, error) {
	certificate, err := key.Certificate()
	if err != nil {
		return nil, err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	if err != nil {
		return nil, err
	}
	machineName, _ := os.Hostname() // Without a name, the address alone separates hosts.
	derived, err := hkdf.Key(sha256.New, secret, nil, "slipstream stateless reset "+machineName+" "+address.String(), len(quic.StatelessResetKey{}))
	if err != nil {
		return nil, err
	}
	return (*quic.StatelessResetKey)(derived), nil
}
