/** Requests, responses, access control and static assets, independent of the server's HTTP API. */
@NullMarked
package io.sluice.console.http;

import org.jspecify.annotations.NullMarked;
