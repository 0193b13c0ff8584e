package dev.crewdeck.notes;

import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URL;

/** What the app needs from the system that it runs on. Any thread may call it. */
public interface Host {
    /** The app's private folder, which exists. */
    File filesDir();

    /** A connection that has not been made yet, and that obeys the system's proxy. */
    HttpURLConnection open(URL url) throws IOException;

    void log(String message);
}
