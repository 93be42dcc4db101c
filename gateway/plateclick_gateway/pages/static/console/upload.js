// Sends a file to be imported. Unlike fetch, XMLHttpRequest says how much has gone.

import { ApiError, failure, urlOf } from "../parts/http.js";

const MAX_BYTES = 2 * 2 ** 30;

/** Resolves to the import. With the same `key`, sending it again starts no second one. */
export function upload(file, options, { secret, key, onProgress }) {
  return new Promise((resolve, reject) => {
    if (file.size > MAX_BYTES)
      return reject(new ApiError(413, { detail: "The file is over the limit of 2 GiB. Import it in parts." }));
    const request = new XMLHttpRequest();
    request.open("POST", urlOf("v1/imports", { ...options, name: file.name }));
    request.setRequestHeader("Authorization", `Bearer ${secret}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.setRequestHeader("Idempotency-Key", key);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () =>
      request.status === 202
        ? resolve(JSON.parse(request.responseText))
        : reject(failure(request.status, request.responseText));
    request.send(file);
  });
}
