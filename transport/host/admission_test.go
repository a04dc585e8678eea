package host_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/transport/token"
)

func TestExpiredForgedAndWrongRoomTokensAreRefused(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		expired := f.Settings(f.host, "a", "red")
		time.Sleep(61 * time.Second)
		f.requireRefused(transport.TokenExpired, expired)

		forged := f.Settings(f.host, "a", "red")
		forged.Token = must.Get(token.NewKey().Issue(token.Pass{Player: "a", Room: "red"}, time.Minute))
		f.requireRefused(transport.BadToken, forged)

		wrongRoom := f.Settings(f.host, "a", "red")
		wrongRoom.Room = "blue"
		f.requireRefused(transport.WrongRoom, wrongRoom)
		require.Empty(t, f.takeEvents())
	})
}

func TestClientVerifiesHostCertificate(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		_, privateKey, _ := ed25519.GenerateKey(nil)
		template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
		der := must.Get(x509.CreateCertificate(rand.Reader, template, template, privateKey.Public(), privateKey))
		caHost, _ := f.Host(host.Settings{Certificate: &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: privateKey}}, f.openRoom)
		roots := x509.NewCertPool()
		roots.AddCert(must.Get(x509.ParseCertificate(der)))

		dial := func(h *host.Host, fingerprint string, roots *x509.CertPool) error {
			settings := f.Settings(h, "a", "red")
			settings.Fingerprint, settings.Roots = fingerprint, roots
			_, err := f.Dial(settings)
			return err
		}
		require.ErrorContains(t, dial(f.host, caHost.Fingerprint(), nil), "expected fingerprint")
		require.ErrorContains(t, dial(f.host, "", roots), "x509")
		require.ErrorContains(t, dial(caHost, "", nil), "x509")
		require.Empty(t, f.takeEvents(), "the token must not be sent to an unverified host")
		require.NoError(t, dial(caHost, "", roots))
		require.NoError(t, dial(f.host, must.Get(f.Key.Fingerprint()), nil))
	})
}

// publicSocket reports a wildcard address. Its other methods panic, so it can send nothing.
type publicSocket struct{ net.PacketConn }

func (publicSocket) LocalAddr() net.Addr { return &net.UDPAddr{IP: net.IPv4zero, Port: 7777} }

func TestInvalidSettingsAndKeylessPublicAddressAreRefused(t *testing.T) {
	testkit.Home(t)
	openRoom := func(*host.Room) (host.Game, error) { return host.Game{}, nil }
	_, err := host.Listen(host.Settings{Socket: publicSocket{}}, openRoom)
	require.ErrorIs(t, err, host.ErrNeedsKey)
	_, err = host.Listen(host.Settings{Socket: publicSocket{}, Key: &token.Key{}}, openRoom)
	require.ErrorContains(t, err, "empty")
	_, err = host.Listen(host.Settings{MaxRooms: -1}, openRoom)
	require.ErrorContains(t, err, "MaxRooms")
	_, err = join.Dial(t.Context(), join.Settings{Address: "0.0.0.0:0", Socket: publicSocket{}})
	require.ErrorContains(t, err, "needs a token")
}

func TestPlayerAndRoomLimits(t *testing.T) {
	runWithFixture(t, host.Settings{MaxConnections: 5, MaxRooms: 2}, func(_ *testing.T, f *fixture) {
		f.requireRefused(transport.NoSuchRoom, f.Settings(f.host, "a", "locked"))
		for _, name := range []string{"a", "b", "c"} {
			f.joinAsDriver(name, "red")
		}
		f.requireRefused(transport.RoomFull, f.Settings(f.host, "d", "red"))
		f.joinAsDriver("d", "blue")
		f.requireRefused(transport.HostFull, f.Settings(f.host, "e", "green"))
		e := f.joinAsDriver("e", "blue")
		f.requireRefused(transport.HostFull, f.Settings(f.host, "f", "blue"))
		e.Close()
		f.joinAsDriver("f", "blue")
	})
}
