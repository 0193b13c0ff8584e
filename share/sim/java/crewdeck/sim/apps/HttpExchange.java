package crewdeck.sim.apps;

import crewdeck.sim.phone.Threads;
import crewdeck.sim.system.Settings;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;

/**
 * An app's HttpURLConnection. The JDK's own cannot be used, as it would open the host's sockets
 * and not the phone's. Like Android's, it obeys the global proxy setting.
 */
final class HttpExchange extends HttpURLConnection {
    private final AppProcess process;
    private final ByteArrayOutputStream requestBody = new ByteArrayOutputStream();
    /** Null without a proxy. */
    private final String proxy;
    private volatile Socket connection;
    private volatile boolean timedOut;
    private byte[] responseBody;

    HttpExchange(AppProcess process, URL url) {
        super(url);
        this.process = process;
        String setting = process.phone.service(Settings.class).get(Settings.Table.GLOBAL, "http_proxy");
        proxy = String.valueOf(setting).matches("[^:]+:\\d{1,5}") ? setting : null;
    }

    @Override
    public boolean usingProxy() {
        return proxy != null;
    }

    @Override
    public void connect() throws IOException {
        if (responseBody != null) {
            return;
        }
        byte[] request = request();
        String host = usingProxy() ? proxy.split(":")[0] : url.getHost();
        int port = usingProxy() ? Integer.parseInt(proxy.split(":")[1])
                : url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
        if (!host.equals("10.0.2.2")) {
            throw new UnknownHostException("Unable to resolve host \"" + host + "\"");
        }
        connection = new Socket(InetAddress.getLoopbackAddress(), port);
        Future<?> timer = null;
        try {
            if (!process.alive) {
                throw new IOException("the process has died");
            }
            connection.getOutputStream().write(request);
            timer = process.phone.after(getReadTimeout(), this::timeOut);
            readResponse(new BufferedInputStream(connection.getInputStream()));
        } catch (IOException e) {
            throw timedOut ? new SocketTimeoutException("timeout") : e;
        } catch (NumberFormatException e) {
            throw new ProtocolException(e.getMessage());
        } finally {
            if (timer != null) {
                timer.cancel(false);
            }
            disconnect();
        }
    }

    private void timeOut() {
        timedOut = true;
        disconnect();
    }

    @Override
    public void disconnect() {
        if (connection != null) {
            Threads.run(connection::close);
        }
    }

    private byte[] request() throws IOException {
        StringBuilder head = new StringBuilder(method);
        head.append(' ').append(usingProxy() ? url : url.getFile()).append(" HTTP/1.1\r\n");
        getRequestProperties().forEach(
                (name, values) -> head.append(name + ": " + String.join(",", values) + "\r\n"));
        head.append("User-Agent: Dalvik/2.1.0 (simulated)\r\nHost: " + url.getAuthority() + "\r\n");
        if (doOutput) {
            head.append("Content-Length: " + requestBody.size() + "\r\n");
        }
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        request.write(head.append("\r\n").toString().getBytes(StandardCharsets.UTF_8));
        requestBody.writeTo(request);
        return request.toByteArray();
    }

    private void readResponse(InputStream in) throws IOException {
        String status = line(in);
        if (!status.matches("HTTP/1\\.[01] \\d{3}.*")) {
            throw new ProtocolException("Unexpected status line: " + status);
        }
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String header; !(header = line(in)).isEmpty();) {
            String[] parts = header.split(":", 2);
            headers.put(parts[0], parts[parts.length - 1].strip());
        }
        responseCode = Integer.parseInt(status.substring(9, 12));
        if ("chunked".equalsIgnoreCase(headers.get("Transfer-Encoding"))) {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            for (int size; (size = Integer.parseInt(line(in).split(";")[0], 16)) > 0; line(in)) {
                body.write(exactly(in, size));
            }
            responseBody = body.toByteArray();
        } else {
            String length = headers.get("Content-Length");
            responseBody = length == null ? in.readAllBytes() : exactly(in, Integer.parseInt(length));
        }
    }

    private static byte[] exactly(InputStream in, int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        if (bytes.length < count) {
            throw new ProtocolException("unexpected end of stream");
        }
        return bytes;
    }

    private static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (byte c; (c = exactly(in, 1)[0]) != '\n';) {
            line.append((char) c);
        }
        return line.toString().strip();
    }

    @Override
    public OutputStream getOutputStream() {
        return requestBody;
    }

    @Override
    public int getResponseCode() throws IOException {
        connect();
        return responseCode;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        connect();
        return getErrorStream();
    }

    @Override
    public InputStream getErrorStream() {
        return new ByteArrayInputStream(responseBody);
    }
}
