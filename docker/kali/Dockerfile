# The pentest's tools. Conductor runs this image with no network: entrypoint.sh opens the only way out.
# Kali is a rolling release that keeps no old packages, so neither the image nor the packages can be pinned.
FROM docker.io/kalilinux/kali-rolling:latest

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ffuf nmap socat sqlmap wapiti \
    && rm -rf /var/lib/apt/lists/*

COPY entrypoint.sh /usr/local/bin/entrypoint.sh
ENV HOME=/tmp
WORKDIR /tmp
USER 65534:65534
ENTRYPOINT ["/bin/bash", "/usr/local/bin/entrypoint.sh"]
