package web

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// encodeBody returns what to send, which is nil for nothing, and its type.
func (m URI) encodeBody(c *module.Call) (body *system.Content, kind string, err error) {
	switch m.BodyFormat {
	case "json":
		kind = "application/json"
	case "form-urlencoded":
		kind = "application/x-www-form-urlencoded"
	}
	text, isText := m.Body.(string)
	switch {
	case m.Src != "":
		content, err := m.file(c, "src", m.Src)
		return &content, kind, err
	case m.BodyFormat == "form-multipart":
		text, kind, err = m.multipart(c)
	case isText:
	case m.BodyFormat == "json":
		text, err = value.JSONStyle{ASCII: true}.Encode(m.Body)
	case m.Body == nil:
		return nil, "", nil
	case m.BodyFormat == "form-urlencoded":
		text, err = encodeForm(m.Body)
	default:
		err = fmt.Errorf("body is a %s, so it needs a body_format", value.TypeName(m.Body))
	}
	return new(system.Bytes([]byte(text))), kind, err
}

func (m URI) file(c *module.Call, attachment, path string) (system.Content, error) {
	if content, ok := c.Attachment(attachment); ok {
		return content, nil
	} else if !m.RemoteSrc {
		return content, fmt.Errorf("%s did not come with the request", path)
	}
	return c.ContentOf(path)
}

func encodeForm(body value.Value) (string, error) {
	var pairs []string
	add := func(name, given value.Value) {
		values := []value.Value{given}
		if list, ok := given.(*value.List); ok {
			values = list.Items()
		}
		for _, v := range values {
			if v != nil {
				pairs = append(pairs, url.QueryEscape(value.Str(name))+"="+url.QueryEscape(value.Str(v)))
			}
		}
	}
	mistake := errors.New("a form's body must be a mapping or a list of pairs")
	switch body := body.(type) {
	case *value.Dict:
		for name, v := range body.All() {
			add(name, v)
		}
	case *value.List:
		for _, item := range body.Items() {
			pair, _ := item.(*value.List)
			if pair.Len() != 2 {
				return "", mistake
			}
			add(pair.At(0), pair.At(1))
		}
	default:
		return "", mistake
	}
	return strings.Join(pairs, "&"), nil
}

func (m URI) multipart(c *module.Call) (text, kind string, err error) {
	fields, ok := m.Body.(*value.Dict)
	if !ok {
		return "", "", errors.New("body must be a mapping for form-multipart")
	}
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	for _, name := range slices.Sorted(slices.Values(fields.Names())) {
		header, data, err := m.part(c, name, fields.Get(name))
		if err != nil {
			return "", "", fmt.Errorf("body: %s: %w", name, err)
		}
		part, _ := writer.CreatePart(header) // a buffer does not fail
		_, _ = part.Write(data)
	}
	err = writer.Close()
	return buffer.String(), writer.FormDataContentType(), err
}

func (m URI) part(c *module.Call, name string, given value.Value) (textproto.MIMEHeader, []byte, error) {
	header := textproto.MIMEHeader{"Content-Type": {"text/plain"}, "Content-Disposition": {fmt.Sprintf("form-data; name=%q", name)}}
	if text, ok := given.(string); ok {
		return header, []byte(text), nil
	}
	field, _ := given.(*value.Dict)
	filename, content := field.Text("filename"), field.Text("content")
	if filename == "" && content == "" {
		return nil, nil, errors.New("must be text, or a mapping with a filename or content")
	}
	guess, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(filename)), ";")
	header.Set("Content-Type", cmp.Or(field.Text("mime_type"), guess, "application/octet-stream"))
	if filename != "" {
		header.Set("Content-Disposition", multipart.FileContentDisposition(name, filepath.Base(filename)))
	}
	if content != "" {
		return header, []byte(content), nil
	}
	file, err := m.file(c, "field "+name, filename)
	if err != nil {
		return nil, nil, err
	}
	data, err := file.ReadAll()
	if field.Text("multipart_encoding") == "7or8bit" {
		return header, data, err
	}
	header.Set("Content-Transfer-Encoding", "base64")
	var encoded []byte
	for line := range slices.Chunk(data, 57) {
		encoded = append(base64.StdEncoding.AppendEncode(encoded, line), "\r\n"...)
	}
	return header, encoded, err
}
