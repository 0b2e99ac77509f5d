/** The admission and completion of HTTP requests, independent of the HTTP API that reports them. */
@NullMarked
package io.sluice.runtime.http;

import org.jspecify.annotations.NullMarked;
