package sandboxmcp

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

const keySize = 32

// A ticket is the request state that passes through the client. It says where a run waits.
// Sealing cannot stop a client from sending it twice, so the run can be taken only once.
type ticket struct {
	Expires time.Time `json:"expires"`
	Parked  string    `json:"parked,omitempty"`

	Journal string          `json:"journal,omitempty"`
	Asked   []string        `json:"asked,omitempty"`   // the only questions whose answers count
	Earlier json.RawMessage `json:"earlier,omitempty"` // a runReport
}

func (t ticket) earlier() (r runReport, err error) {
	err = json.Unmarshal(t.Earlier, &r)
	return r, err
}

// A sealer encrypts tickets with AES-GCM, each for one client and one set of arguments.
type sealer struct{ aead cipher.AEAD }

func newSealer(key []byte) (sealer, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead}, err
}

func binding(client clientID, call executeCall) []byte {
	arguments, _ := json.Marshal(call) // it came from JSON
	return fmt.Appendf(nil, "sandbox ticket 1 %q %s", client.user, arguments)
}

func (s sealer) seal(t ticket, client clientID, call executeCall) string {
	text, _ := json.Marshal(t) // every field has a JSON form
	return base64.RawURLEncoding.EncodeToString(s.aead.Seal(nil, nil, text, binding(client, call)))
}

func (s sealer) open(state string, client clientID, call executeCall) (t ticket, _ error) {
	text, err := base64.RawURLEncoding.DecodeString(state)
	if err == nil {
		text, err = s.aead.Open(nil, nil, text, binding(client, call))
	}
	if err != nil || json.Unmarshal(text, &t) != nil {
		return ticket{}, errors.New("the request state is not for this client and these arguments, or is from a server process that shares no state folder with this one")
	} else if time.Now().After(t.Expires) {
		return ticket{}, errors.New("the request state has expired: the user's answer came too late")
	}
	return t, nil
}
