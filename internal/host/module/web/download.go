package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"fixpoint/internal/host/module"
	"fixpoint/internal/lib/rawurl"
)

func (r request) open(c *module.Call) (*response, error) {
	if r.needsPython() {
		return nil, module.FallbackError{}
	}
	answer, err := r.send(c)
	if err == nil && answer.StatusCode != http.StatusOK {
		answer.Body.Close()
		err = errors.New(answer.message())
	}
	if err != nil {
		return nil, fmt.Errorf("could not download %s: %w", withoutLogin(r.URL), err)
	}
	return answer, nil
}

func (r request) read(c *module.Call) ([]byte, error) {
	answer, err := r.open(c)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	return readAtMost(answer.Body, maxSmall)
}

func readAtMost(body io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("the answer is larger than %d MB", limit>>20)
	}
	return data, err
}

func plainRequest(address string, validateCerts bool) request {
	options := access{URL: address, ValidateCerts: validateCerts, UseProxy: true, UseNetrc: true, Decompress: true, Agent: "ansible-httpget"}
	return request{access: options, method: "GET", timeout: 30}
}

// Read downloads something small, such as a key.
func Read(c *module.Call, address string, validateCerts bool) ([]byte, error) {
	return plainRequest(address, validateCerts).read(c)
}

// Save downloads a file into the scratch folder, and returns its path.
func Save(c *module.Call, address string, validateCerts bool) (string, error) {
	answer, err := plainRequest(address, validateCerts).open(c)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	asked, _ := rawurl.Parse(address)
	return c.ScratchFile(baseName(asked), 0o600, answer.Body)
}
