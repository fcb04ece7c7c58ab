package network

import (
	"net"
	"testing"
)

// The error is the system's own, which differs from one to the next.
func TestAResetIsRecognised(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.(*net.TCPConn).SetLinger(0); err != nil {
		t.Fatal(err)
	}
	server.Close()
	_, reading := client.Read(make([]byte, 1))
	_, writing := client.Write(make([]byte, 1))
	for _, err := range []error{reading, writing} {
		if got := explain(err).Code; got != "ECONNRESET" {
			t.Errorf("%v: got %s", err, got)
		}
	}
}
