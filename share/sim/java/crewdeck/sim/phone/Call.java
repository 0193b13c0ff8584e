package crewdeck.sim.phone;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** One run of a command. Arguments are read in the manner of Android's ShellCommand. */
public final class Call {
    /** Who runs the command, and from where. */
    public record Caller(int uid, int pid, String directory, Map<String, String> environment) {}

    public static final int ROOT_UID = 0;
    public static final int SHELL_UID = 2000;

    public final Caller caller;
    public final InputStream in;
    /** Both are buffered until the command ends or flushes them. */
    public final PrintStream out;
    public final PrintStream err;

    private final List<String> words;
    private int next = 1;
    private String attachedValue;

    /** The first of the words is the program's name. */
    public Call(
            List<String> words, Caller caller, InputStream in, OutputStream out, OutputStream err) {
        this.words = words;
        this.caller = caller;
        this.in = in;
        this.out = buffered(out);
        this.err = buffered(err);
    }

    private static PrintStream buffered(OutputStream stream) {
        return new PrintStream(new BufferedOutputStream(stream), false, StandardCharsets.UTF_8);
    }

    public boolean root() {
        return caller.uid() == ROOT_UID;
    }

    /** The whole command line, with the program's name. */
    public List<String> words() {
        return words;
    }

    /** The arguments that have not been read yet. */
    public List<String> rest() {
        return words.subList(next, words.size());
    }

    /** The next argument without consuming it, or null. */
    public String peekArg() {
        if (attachedValue != null) {
            return attachedValue;
        }
        return next < words.size() ? words.get(next) : null;
    }

    /** The next argument, or null. */
    public String nextArg() {
        String argument = peekArg();
        if (attachedValue != null) {
            attachedValue = null;
        } else if (argument != null) {
            next++;
        }
        return argument;
    }

    public String nextArgRequired() {
        String argument = nextArg();
        if (argument == null) {
            throw new IllegalArgumentException(
                    "Argument expected after \"" + words.get(next - 1) + "\"");
        }
        return argument;
    }

    /** The next argument if it is an option, else null. "-xVALUE" is "-x" and then "VALUE". */
    public String nextOption() {
        if (attachedValue != null) {
            throw new IllegalArgumentException(
                    "No argument expected after \"" + words.get(next - 1) + "\"");
        }
        String argument = peekArg();
        if (argument == null || !argument.startsWith("-")) {
            return null;
        }
        next++;
        if (argument.equals("--")) {
            return null;
        }
        if (argument.length() > 2 && argument.charAt(1) != '-') {
            attachedValue = argument.substring(2);
            return argument.substring(0, 2);
        }
        return argument;
    }

    /** Print a line on stdout and return 0. */
    public int say(Object line) {
        out.println(line);
        return 0;
    }

    /** Print a line on stderr and return the status. */
    public int fail(int status, String line) {
        err.println(line);
        return status;
    }

    /** Send what is buffered; fails once nobody is reading. */
    public void flush() throws IOException {
        if (out.checkError() | err.checkError()) {
            throw new IOException("Broken pipe");
        }
    }
}
