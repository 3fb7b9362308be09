# Simulated: recorded on loopback from hall_toolkit.testing. Every post and account is invented.
version: 1
interactions:
- request:
    method: GET
    uri: http://127.0.0.1:44339/2/tweets/search/recent
    body: null
    headers: {}
    query:
      query: (抽選) -is:retweet
      max_results: '20'
      tweet.fields: created_at,note_tweet,article,conversation_id,author_id
      expansions: author_id
  response:
    status:
      code: 401
      message: Unauthorized
    headers:
      content-type:
      - application/json
    body:
      string:
        title: Unauthorized
        type: about:blank
