package dev.crewdeck.notes.android;

import android.content.Context;
import android.util.Log;
import dev.crewdeck.notes.Host;
import dev.crewdeck.notes.Notebook;
import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URL;

/** Android as the app's host. */
final class AndroidHost implements Host {
    private static Notebook notebook;

    private final File filesDir;

    private AndroidHost(Context context) {
        filesDir = context.getFilesDir();
    }

    /** The process's notebook, whose thread goes on sending while activities come and go. */
    static synchronized Notebook notebook(Context context) {
        if (notebook == null) {
            notebook = new Notebook(new AndroidHost(context));
            new Thread(notebook, "outbox").start();
        }
        return notebook;
    }

    @Override
    public File filesDir() {
        return filesDir;
    }

    @Override
    public HttpURLConnection open(URL url) throws IOException {
        return (HttpURLConnection) url.openConnection();
    }

    @Override
    public void log(String message) {
        Log.i("Notes", message);
    }
}
