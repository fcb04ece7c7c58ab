package redact

import "sync"

// A syntax is the grammar of what follows a shape's prefix.
type syntax uint8

const (
	apiKey syntax = iota
	signedJWT
	privateKey
	bearerToken
	authHeader
	urlPassword
)

// A shape is a kind of credential, known by a prefix of at least three bytes.
type shape struct {
	prefix string
	syntax syntax
	// anyCase lets the prefix, written here in lower case, match in either.
	anyCase bool
	// inWord lets the prefix follow a letter or a digit.
	inWord bool

	// An apiKey goes on with min to max characters of body, and then ends.
	body     class
	min, max int
	// needs is the classes that must all occur, where the prefix alone is weak.
	needs class
}

// shapes has at most 64 entries. The first that matches is taken.
var shapes = [...]shape{
	{prefix: "AKIA", body: upper | digit, min: 16, max: 16}, // AWS
	{prefix: "ASIA", body: upper | digit, min: 16, max: 16, needs: digit},
	{prefix: "AIza", body: base64URL, min: 35, max: 35}, // Google
	{prefix: "ya29.", body: base64URL | dot, min: 30, max: 4096},
	{prefix: "GOCSPX-", body: base64URL, min: 24, max: 64},
	{prefix: "ghp_", body: alnum, min: 30, max: 255}, // GitHub
	{prefix: "gho_", body: alnum, min: 30, max: 255},
	{prefix: "ghu_", body: alnum, min: 30, max: 255},
	{prefix: "ghs_", body: alnum, min: 30, max: 255},
	{prefix: "ghr_", body: alnum, min: 30, max: 255},
	{prefix: "github_pat_", body: alnum | underscore, min: 40, max: 255},
	{prefix: "glpat-", body: base64URL, min: 20, max: 255}, // GitLab
	{prefix: "glrt-", body: base64URL, min: 20, max: 255},
	{prefix: "gldt-", body: base64URL, min: 20, max: 255},
	{prefix: "xoxb-", body: alnum | dash, min: 20, max: 255, needs: digit}, // Slack
	{prefix: "xoxp-", body: alnum | dash, min: 20, max: 255, needs: digit},
	{prefix: "xoxa-", body: alnum | dash, min: 20, max: 255, needs: digit},
	{prefix: "xoxr-", body: alnum | dash, min: 20, max: 255, needs: digit},
	{prefix: "xoxs-", body: alnum | dash, min: 20, max: 255, needs: digit},
	{prefix: "xapp-", body: alnum | dash, min: 20, max: 255, needs: digit},
	{prefix: "hooks.slack.com/services/", body: alnum | slash, min: 40, max: 255},
	{prefix: "sk_live_", body: alnum, min: 16, max: 255}, // Stripe
	{prefix: "sk_test_", body: alnum, min: 16, max: 255},
	{prefix: "rk_live_", body: alnum, min: 16, max: 255},
	{prefix: "rk_test_", body: alnum, min: 16, max: 255},
	{prefix: "whsec_", body: base64Std, min: 24, max: 255},
	{prefix: "sk-ant-", body: base64URL, min: 24, max: 255, needs: digit}, // Anthropic
	{prefix: "sk-proj-", body: base64URL, min: 24, max: 255},              // OpenAI
	{prefix: "sk-", body: alnum, min: 32, max: 255, needs: digit},
	{prefix: "sk-", body: base64URL, min: 40, max: 255, needs: digit | upper | lower},
	{prefix: "npm_", body: alnum, min: 36, max: 36},
	{prefix: "pypi-AgE", body: base64URL, min: 50, max: 4096},
	{prefix: "hf_", body: alnum, min: 34, max: 40, needs: upper | lower},       // Hugging Face
	{prefix: "SG.", body: base64URL | dot, min: 66, max: 67, needs: dot},       // SendGrid
	{prefix: "shpat_", body: alnum, min: 32, max: 32},                          // Shopify
	{prefix: "dop_v1_", body: alnum, min: 64, max: 64},                         // DigitalOcean
	{prefix: "hvs.", body: base64URL, min: 24, max: 255, needs: digit | upper}, // HashiCorp Vault
	{prefix: "AccountKey=", body: base64Std, min: 86, max: 88},                 // Azure Storage
	{prefix: "AGE-SECRET-KEY-1", body: upper | digit, min: 58, max: 58},        // age
	{prefix: "eyJ", syntax: signedJWT},
	{prefix: "-----BEGIN ", syntax: privateKey, inWord: true},
	{prefix: "bearer ", syntax: bearerToken, anyCase: true},
	{prefix: "authorization", syntax: authHeader, anyCase: true},
	{prefix: "://", syntax: urlPassword, inWord: true},
}

var _ [64 - len(shapes)]struct{} // each has a bit in a prefixIndex

// A prefixIndex gives, for each of the first three bytes of a text, the set of
// shapes whose prefix has that byte there.
type prefixIndex [3][256]uint64

var shapeIndex = sync.OnceValue(func() *prefixIndex {
	var index prefixIndex
	for i, s := range shapes {
		for j := range index {
			index[j][s.prefix[j]] |= 1 << i
			if s.anyCase {
				index[j][s.prefix[j]&^0x20] |= 1 << i
			}
		}
	}
	return &index
})

// next returns the first offset from i on at which a shape may start, and which.
func (x *prefixIndex) next(s string, i int) (int, uint64) {
	for ; i+2 < len(s); i++ {
		if set := x[0][s[i]] & x[1][s[i+1]] & x[2][s[i+2]]; set != 0 {
			return i, set
		}
	}
	for ; i < len(s); i++ {
		set := x[0][s[i]]
		if i+1 < len(s) {
			set &= x[1][s[i+1]]
		}
		if set != 0 {
			return i, set
		}
	}
	return len(s), 0
}
