package wire

// The bounds of a request, beyond Job.DataSize for its body. Together they fit
// in Overhead.
const (
	MaxURL        = 16 << 10
	MaxMethod     = 32
	MaxHeaders    = 256      // of a request, and of a response
	MaxHeaderSize = 64 << 10 // all names and values, likewise
)

// An HTTPHeader is one header line, as the bytes that are sent.
type HTTPHeader struct{ Name, Value string }

func httpHeaders(c *codec, headers *[]HTTPHeader) {
	list(c, headers, MaxHeaders, func(c *codec, h *HTTPHeader) {
		text(c, &h.Name)
		text(c, &h.Value)
	})
}

// RedirectMode says what a fetch does with a redirect.
type RedirectMode int

// The values of RedirectMode.
const (
	RedirectFollow RedirectMode = iota
	RedirectManual
	RedirectError
)

// FetchRequest is the Args of a Network call, whose Body is the request's body.
type FetchRequest struct {
	Method, URL string
	Headers     []HTTPHeader
	Redirect    RedirectMode
	// What is too large for a frame is left out, and announced here so that the
	// host can record the refusal.
	HeadersOmitted  bool
	OmittedBodySize int64
}

func (m *FetchRequest) fields(c *codec) {
	text(c, &m.Method)
	text(c, &m.URL)
	httpHeaders(c, &m.Headers)
	number(c, &m.Redirect)
	flag(c, &m.HeadersOmitted)
	number(c, &m.OmittedBodySize)
}

// FetchResponse is the Result of a Network call, whose Body is the response's body.
type FetchResponse struct {
	Status     int
	StatusText string
	Headers    []HTTPHeader // in lower case, sorted by name
	Location   string       // where redirects led; empty if there were none
}

func (m *FetchResponse) fields(c *codec) {
	number(c, &m.Status)
	text(c, &m.StatusText)
	httpHeaders(c, &m.Headers)
	text(c, &m.Location)
}
