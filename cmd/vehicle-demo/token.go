package main

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/transport/token"
)

type keyFlag struct {
	Key string `placeholder:"FILE" help:"The server's key file. Default, on loopback only: a per-user key that is generated on first use."`
}

func (f *keyFlag) loadKey() (*token.Key, error) {
	if f.Key == "" {
		return token.LoopbackKey()
	}
	return readFile(f.Key, token.ReadKey)
}

type keyCommand struct {
	File string `arg:"" help:"The key file to create. An existing file is never replaced."`
}

// credentials is the output of the key and token commands.
type credentials struct {
	Token       string `json:"token,omitempty"`
	Fingerprint string `json:"fingerprint"`
}

func (c *keyCommand) Run(out *output) error {
	key := token.NewKey()
	fingerprint, err := key.Fingerprint()
	if err = cmp.Or(err, key.Save(c.File)); err != nil {
		return err
	}
	return printResult(out, credentials{Fingerprint: fingerprint}, fmt.Sprintf("Wrote %s. Keep it secret. Clients pin this fingerprint:\n%s\n", c.File, fingerprint))
}

type tokenCommand struct {
	Player string        `required:"" placeholder:"NAME" help:"The name of the player."`
	Room   string        `default:"1" help:"The room that the token admits the player to."`
	Life   time.Duration `default:"5m" help:"How long the token is valid for joining; at most an hour."`
	keyFlag
}

func (c *tokenCommand) Run(out *output) error {
	key, err := c.loadKey()
	if err != nil {
		return err
	}
	signedToken, issueErr := key.Issue(token.Pass{Player: c.Player, Room: c.Room}, c.Life)
	fingerprint, err := key.Fingerprint()
	if err := cmp.Or(issueErr, err); err != nil {
		return err
	}
	return printResult(out, credentials{signedToken, fingerprint}, signedToken+"\n")
}

// serverFlags identify a running server and how to authenticate it.
type serverFlags struct {
	Server string `placeholder:"ADDR" help:"The address of a running serve command. Default: start one on loopback."`
	keyFlag
	Fingerprint string `placeholder:"HEX" xor:"trust" help:"The server's certificate fingerprint. Default: derived from the key."`
	CA          string `name:"ca" placeholder:"FILE" xor:"trust" help:"Verify the server with these PEM root certificates instead, or with the system's if FILE is \"system\"."`
}

// resolveServer returns the address and credentials of --server. It requires a key unless hasToken is set.
func (f *serverFlags) resolveServer(hasToken bool) (server live.Server, err error) {
	if f.Server == "" {
		if f.Key+f.Fingerprint+f.CA != "" || hasToken {
			return server, errors.New("--key, --token, --fingerprint and --ca require --server")
		}
		return server, nil
	}
	server.Address, server.Fingerprint = f.Server, f.Fingerprint
	address, err := net.ResolveUDPAddr("udp", f.Server)
	switch {
	case err != nil:
		return server, fmt.Errorf("--server: %w", err)
	case f.Key != "" || address.IP.IsLoopback():
		if server.Key, err = f.loadKey(); err == nil && f.Fingerprint+f.CA == "" {
			server.Fingerprint, err = server.Key.Fingerprint()
		}
	case !hasToken:
		err = errors.New("a --server that is not on loopback needs --key")
	}
	if err != nil || f.CA == "" || f.CA == "system" {
		return server, err
	}
	certificatesPEM, err := os.ReadFile(f.CA)
	if server.Roots = x509.NewCertPool(); err == nil && !server.Roots.AppendCertsFromPEM(certificatesPEM) {
		err = fmt.Errorf("--ca %s contains no PEM certificate", f.CA)
	}
	return server, err
}
